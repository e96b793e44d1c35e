"""Drives psycopg 3, psycopg2, asyncpg and SQLAlchemy against the server that the PG* variables name. ClientsTest runs it."""
import asyncio
import datetime as dt
import json
import threading
import uuid
import warnings
from decimal import Decimal

import asyncpg
import psycopg
import psycopg2
import sqlalchemy as sa
from psycopg.types import TypeInfo
from sqlalchemy.ext.asyncio import create_async_engine

warnings.simplefilter("error", sa.exc.SAWarning)
VALUES = [
    True, 7, -70000, 2**62, 2**127 - 1, 1.1, float("inf"), "naïve 杭州 ' \" \\", "2024-01-01 +02", b"\x00\xff\\x",
    Decimal("-1234567890123456789012345678.0123456789"), Decimal("0.00001"), Decimal("10000"),
    dt.date(2024, 2, 29), dt.time(23, 59, 59, 999999), dt.time(1, 2, tzinfo=dt.timezone(dt.timedelta(hours=-3.5))),
    dt.datetime(1999, 12, 31, 23, 59, 59, 1), dt.datetime(1900, 1, 1, tzinfo=dt.timezone.utc),
    dt.timedelta(days=-3, microseconds=5), dt.timedelta(0), uuid.UUID(int=2**127 + 5), None,
    [1, None, 3], [Decimal("1.5"), Decimal("-200.25")], [dt.date(2024, 1, 1)], [b"\\\"\x00"], [1.5, -0.25],
]
TEXTS = ["a b", "", "NULL", None, " {\"q\",'r'}\\ "]
ENDLESS = "SELECT count(*) FROM range(1000000000000) t(i) WHERE i % 7 = 9"


def same(actual, expected):
    assert actual == expected, f"{actual!r} is not {expected!r}"


def fails(kind, action):
    try:
        action()
    except kind:
        return
    raise AssertionError(f"no {kind}")


def with_psycopg(connection):
    for value in VALUES:
        for mark, binary in (("%t", False), ("%b", True)):
            same(connection.execute(f"SELECT {mark}", [value], binary=binary).fetchone(), (value,))
    for mark, binary in (("%t", False), ("%b", True)):
        same(connection.execute(f"SELECT {mark}::text[]", [TEXTS], binary=binary).fetchone(), (TEXTS,))
    same(connection.execute("SELECT {'a': [[1], [2, 3]]}").fetchone(), ({"a": [[1], [2, 3]]},))

    count = "SELECT count(*) FROM orders WHERE dt = %s AND channel = ANY(%s) AND region_id < %s"
    for prepare in (False, True, True):
        same(connection.execute(count, ["2024-01-02", ["app", "web"], 3], prepare=prepare).fetchone(), (30,))
    same(TypeInfo.fetch(connection, "numeric").array_oid, 1231)

    with connection.transaction():
        def nested():
            with connection.transaction():
                connection.execute("SELECT nothing FROM orders")
        fails(psycopg.errors.UndefinedColumn, nested)
        with connection.cursor("paged") as cursor:
            cursor.itersize = 7
            cursor.execute("SELECT order_id FROM orders WHERE dt = %s ORDER BY 1", [dt.date(2024, 1, 1)])
            cursor.scroll(10)
            same([row[0] for row in cursor], list(range(1010, 1060)))

    with connection.pipeline():
        cursors = [connection.execute("SELECT %s + 1", [number]) for number in range(5)]
    same([cursor.fetchone()[0] for cursor in cursors], [1, 2, 3, 4, 5])

    threading.Timer(0.3, connection.cancel).start()
    fails(psycopg.errors.QueryCanceled, lambda: connection.execute(ENDLESS))


def with_psycopg2(connection):
    connection.set_session(readonly=True)
    with connection.cursor() as cursor:
        cursor.execute("SELECT measure(gmv) FROM sales_cube WHERE dt = %s AND city IN %s",
                       [dt.date(2024, 1, 1), ("Oslo", "宁波")])
        same(cursor.fetchall(), [(Decimal("1210.00"),)])
        fails(psycopg2.errors.InsufficientPrivilege, lambda: cursor.execute("DROP TABLE orders"))
    connection.rollback()
    with connection.cursor("held", withhold=True) as cursor:
        cursor.execute("FROM range(5)")
        connection.commit()
        same(cursor.fetchmany(2) + cursor.fetchall(), [(number,) for number in range(5)])


async def with_asyncpg():
    async with asyncpg.create_pool(min_size=1, max_size=1, server_settings={"timezone": "Asia/Tokyo", "jit": "on"}) as pool:
        async with pool.acquire() as connection:
            # asyncpg looks up each array type in the catalog when it first meets it.
            for name, value in [
                ("boolean", True), ("smallint", -7), ("integer", 70000), ("bigint", 2**62), ("float8", 1.1), ("real", 0.5),
                ("text", "杭州 ' \" \\"), ("bytea", b"\x00\xff\\x"), ("date", dt.date(2024, 2, 29)), ("uuid", uuid.UUID(int=5)),
                ("timestamp", dt.datetime(1999, 12, 31, 23, 59, 59, 1)), ("interval", dt.timedelta(days=-3, microseconds=5)),
                ("timestamptz", dt.datetime(2024, 1, 1, tzinfo=dt.timezone.utc)), ("numeric", Decimal("-200.25")),
            ]:
                same(tuple(await connection.fetchrow(f"SELECT $1::{name}, $2::{name}[]", value, [value, None])),
                     (value, [value, None]))
            count = "SELECT count(*) FROM orders WHERE dt = $1 AND channel = ANY($2) AND region_id = ANY($3)"
            same(await connection.fetchval(count, dt.date(2024, 1, 2), ["app", "web"], [0, 1]), 20)
            same(await connection.fetchval("SELECT typname FROM pg_type WHERE oid = $1", 1007), "_int4")
            await connection.set_type_codec("json", schema="pg_catalog", encoder=json.dumps, decoder=json.loads)
            same(await connection.fetchval("SELECT '[1, 2]'::json"), [1, 2])
            same(await connection.fetchval("SHOW jit"), "on")

            async with connection.transaction():
                orders = connection.cursor("SELECT order_id FROM orders WHERE order_id < $1 ORDER BY 1", 1020, prefetch=7)
                same([row[0] async for row in orders], list(range(1000, 1020)))
            same(await connection.fetchval("SELECT set_config('timezone', $1, false)", "utc"), "UTC")
            try:
                await connection.fetch(ENDLESS, timeout=0.3)
                raise AssertionError("no timeout")
            except asyncio.TimeoutError:
                pass
        same(await pool.fetchval("SHOW timezone"), "Asia/Tokyo")

    engine = create_async_engine("postgresql+asyncpg://")
    async with engine.connect() as connection:
        await connection.run_sync(reflect)
    await engine.dispose()


def reflect(engine):
    inspector = sa.inspect(engine)
    same(inspector.get_schema_names(), ["information_schema", "public"])
    same(sorted(inspector.get_table_names("public")), ["orders", "regions"])
    same(inspector.get_view_names("public"), ["sales_cube"])
    same([inspector.has_table(name) for name in ("orders", "sales_cube", "nowhere")], [True, True, False])
    same([str(column["type"]) for column in inspector.get_columns("orders", "public")],
         ["BIGINT", "TEXT", "INTEGER", "TEXT", "NUMERIC(12, 2)", "TIMESTAMP", "DATE"])
    same(inspector.get_pk_constraint("orders")["constrained_columns"], [])
    for listing in (inspector.get_foreign_keys, inspector.get_indexes, inspector.get_unique_constraints,
                    inspector.get_check_constraints):
        same(listing("orders", "public"), [])
    assert "measure(gmv)" in inspector.get_table_comment("sales_cube")["text"]
    assert "LEFT JOIN regions" in inspector.get_view_definition("sales_cube")


def with_sqlalchemy(url):
    engine = sa.create_engine(url)
    reflect(engine)
    metadata = sa.MetaData(schema="public")
    metadata.reflect(engine, views=True)
    cube = metadata.tables["public.sales_cube"]
    query = (sa.select(cube.c.city, sa.func.count()).where(cube.c.dt >= dt.date(2024, 1, 2), cube.c.province == "浙江")
             .group_by(cube.c.city).order_by(cube.c.city).limit(5))
    with engine.connect() as connection:
        for streaming in (False, True):
            rows = connection.execution_options(stream_results=streaming).execute(query)
            same([tuple(row) for row in rows], [("宁波", 20), ("杭州", 20)])
    engine.dispose()


with psycopg.connect(autocommit=True) as three:
    with_psycopg(three)
with_psycopg2(psycopg2.connect(""))
asyncio.run(with_asyncpg())
with_sqlalchemy("postgresql+psycopg2://")
if not sa.__version__.startswith("1."):
    with_sqlalchemy("postgresql+psycopg://")
print("passed")
