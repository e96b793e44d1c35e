"""Drives Superset's REST API against Galena and a real PostgreSQL with the same rows. SupersetTest runs it.

PGPORT is Galena's port and REFERENCE_PORT is PostgreSQL's. Superset keeps its own data in SUPERSET_HOME.
Each fault is printed on a line that starts with FAULT.
"""
import logging
import math
import os
import threading
import time
import warnings

import psycopg2

warnings.simplefilter("ignore")
logging.disable(logging.CRITICAL)
executed = []

from superset import config
from superset.app import create_app

config.SECRET_KEY = "made up for this test, and long enough"
config.WTF_CSRF_ENABLED = config.TALISMAN_ENABLED = False
config.QUERY_LOGGER = lambda url, sql, *others: executed.append(sql)

ENDLESS = "SELECT count(*) FROM generate_series(1, 1000000000000) t(i) WHERE i % 7 = 9"
JOINED = "SELECT o.ordered_at, o.amount, o.user_id, o.channel, r.city FROM orders o LEFT JOIN regions r ON o.region_id = r.region_id"


def simple(aggregate, column):
    return {"expressionType": "SIMPLE", "aggregate": aggregate, "column": {"column_name": column},
            "label": f"{aggregate}({column})"}


def custom(sql, label):
    return {"expressionType": "SQL", "sqlExpression": sql, "label": label}


def axis(grain):
    return {"columnType": "BASE_AXIS", "timeGrain": grain, **custom("ordered_at", "ordered_at")}


def where(column, operator, value=None):
    return {"col": column, "op": operator, "val": value}


def grouped(columns, metrics, **options):
    """The query of a chart without a time axis, as Superset's pages build it."""
    return {"columns": columns, "metrics": metrics, "orderby": [[metrics[0], False]], "row_limit": 10000, **options}


def series(grain, metrics, by=(), then=(), **options):
    """The query of a line, bar or area chart. Superset pivots its rows."""
    labels = [metric if isinstance(metric, str) else metric["label"] for metric in metrics]
    labels += [f"{label}__{offset}" for label in labels for offset in options.get("time_offsets", [])]
    pivot = {"operation": "pivot", "options": {
        "index": ["ordered_at"], "columns": list(by), "aggregates": {label: {"operator": "mean"} for label in labels}}}
    return grouped([axis(grain), *by], metrics, series_columns=list(by),
                   post_processing=[pivot, *then, {"operation": "flatten"}], **options)


GMV, BUYERS, AVERAGE = simple("SUM", "amount"), simple("COUNT_DISTINCT", "user_id"), simple("AVG", "amount")
SPRING = where("ordered_at", "TEMPORAL_RANGE", "2024-02-01 : 2024-04-01")
# Each chart's name, its dataset and its query.
FROM_THE_CUBE = [
    ("big number", "sales_cube", {"metrics": [GMV]}),
    ("big number with trendline", "sales_cube", series("P1D", [BUYERS], filters=[SPRING])),
    ("line by day", "sales_cube", series("P1D", [GMV], ["channel"])),
    ("line by week", "sales_cube", series("P1W", [BUYERS, AVERAGE], ["city"])),
    ("bar by month", "sales_cube", series("P1M", ["count"], ["province", "channel"])),
    ("area by quarter", "sales_cube", series("P3M", [simple("MAX", "amount"), simple("MIN", "amount")])),
    ("bar by year", "sales_cube", series("P1Y", [GMV, simple("COUNT", "amount")])),
    ("top series", "sales_cube", series("P1W", [GMV], ["channel"], series_limit=2, filters=[SPRING])),
    ("top series by another metric", "sales_cube",
     series("P1M", [BUYERS], ["city", "channel"], series_limit=3, series_limit_metric=GMV)),
    ("time comparison", "sales_cube", series("P1D", [GMV], filters=[SPRING], time_offsets=["28 days ago"])),
    ("rolling mean", "sales_cube", series("P1D", [GMV], then=[{"operation": "rolling", "options": {
        "rolling_type": "mean", "window": 7, "min_periods": 7, "columns": {"SUM(amount)": "SUM(amount)"}}}])),
    ("contribution", "sales_cube", series("P1M", ["count"], ["channel"], then=[
        {"operation": "contribution", "options": {"orientation": "row"}}])),
    ("pie", "sales_cube", grouped(["channel"], [GMV], row_limit=3)),
    ("table", "sales_cube", grouped(["city", "channel"], [GMV, BUYERS, AVERAGE, "count"], filters=[SPRING])),
    ("table's second page", "sales_cube", grouped(["city", "channel"], [GMV], row_limit=5, row_offset=5)),
    ("table's row count", "sales_cube", grouped(["city", "channel"], [GMV], is_rowcount=True, row_limit=0)),
    ("pivot table", "sales_cube", grouped([axis("P1M"), "province", "channel"], [GMV, BUYERS])),
    ("heatmap", "sales_cube", grouped([custom("EXTRACT(DOW FROM ordered_at)", "weekday"), "channel"], [GMV])),
    ("treemap", "sales_cube", grouped(["province", "city"], [GMV], filters=[where("city", "IS NOT NULL")])),
    ("funnel", "sales_cube", grouped(["channel"], [BUYERS], filters=[where("city", "IN", ["Oslo", "杭州", None])])),
    ("bubble", "sales_cube", grouped(["city"], [GMV, BUYERS, AVERAGE], filters=[where("channel", "ILIKE", "%P%")])),
    ("box plot", "sales_cube", grouped([axis("P1D"), "channel"], [GMV], post_processing=[{"operation": "boxplot", "options": {
        "whisker_type": "tukey", "groupby": ["channel"], "metrics": ["SUM(amount)"]}}])),
    ("gauge of a ratio", "sales_cube", {"metrics": [
        custom("COUNT(*) / COUNT(DISTINCT user_id)", "whole"), custom("COUNT(*)::float / COUNT(DISTINCT user_id)", "exact"),
        custom("100.0 * SUM(CASE WHEN channel = 'app' THEN amount END) / NULLIF(SUM(amount), 0)", "share")]}),
    ("custom WHERE and HAVING", "sales_cube", grouped(["city"], [GMV], extras={
        "where": "channel NOT IN ('shop')", "having": "COUNT(*) > 10"})),
    ("calculated dimension", "sales_cube", grouped(
        [custom("CASE WHEN channel IN ('app', 'web') THEN 'online' ELSE 'other' END", "kind"),
         custom("to_char(ordered_at, 'YYYY-MM')", "month")], [GMV])),
    ("filter's values", "sales_cube", {"columns": ["city"], "metrics": [], "orderby": [["city", True]], "row_limit": 1000}),
    ("line on the table", "orders", series("P1W", [GMV, BUYERS], ["channel"], filters=[SPRING])),
    ("line on a virtual dataset", "joined", series("P1M", [GMV, BUYERS], ["city"])),
    ("top series on a virtual dataset", "joined", series("P1D", [GMV], ["city"], series_limit=2)),
]
FROM_THE_SOURCE = [
    ("line by hour", "sales_cube", series("PT1H", [GMV], filters=[SPRING])),
    ("raw records", "orders", {"columns": ["order_id", "amount", "ordered_at", "dt"], "orderby": [["order_id", False]],
                               "row_limit": 100}),
    ("histogram", "orders", {"columns": ["amount"], "row_limit": 50000, "post_processing": [{"operation": "histogram", "options": {
        "column": "amount", "groupby": [], "bins": 5}}], "filters": [where("amount", "IS NOT NULL")]}),
]


class Superset:
    """A logged-in user of Superset."""

    def __init__(self, app):
        self.client = app.test_client()
        self.headers = {}
        login = self.call("security/login", {"username": "admin", "password": "made up", "provider": "db"})
        self.headers = {"Authorization": "Bearer " + login["access_token"]}

    def call(self, path, body=None):
        response = self.client.open("/api/v1/" + path, method="GET" if body is None else "POST", json=body, headers=self.headers)
        assert response.status_code in (200, 201), f"{path}: {response.status_code} {response.text}"
        return response.json

    def connect(self, name, port):
        """Adds a database and its datasets. Returns the database's id, and the datasets' ids by name."""
        database = {"database_name": name, "sqlalchemy_uri": f"postgresql+psycopg2://admin@127.0.0.1:{port}/shop"}
        self.call("database/test_connection/", database)
        number = self.call("database/", database)["id"]
        return number, {
            table: self.call("dataset/", {"database": number, "schema": "public", "table_name": table, **more})["id"]
            for table, more in (("sales_cube", {}), ("orders", {}), ("joined", {"sql": JOINED}))}

    def chart(self, dataset, query):
        return self.call("chart/data", {"datasource": {"id": dataset, "type": "table"}, "force": True, "queries": [query]})["result"][0]


def start():
    app = create_app()
    with app.app_context():
        from superset import appbuilder, db, security_manager
        # Much faster than running all of Superset's migrations.
        appbuilder.sm.user_model.metadata.create_all(db.engine)
        appbuilder.add_permissions(update_perms=True)
        security_manager.create_custom_permissions()
        admin = security_manager.add_role("Admin")
        admin.permissions = security_manager._get_all_pvms()
        security_manager.add_user("admin", "Test", "User", "admin@example.com", admin, "made up")
    return app


def is_same(actual, expected):
    if isinstance(expected, float) and isinstance(actual, (int, float)):
        return math.isclose(actual, expected, rel_tol=1e-9)
    if isinstance(expected, dict) and isinstance(actual, dict):
        return list(actual) == list(expected) and is_same(list(actual.values()), list(expected.values()))
    if isinstance(expected, list) and isinstance(actual, list):
        return len(actual) == len(expected) and all(map(is_same, actual, expected))
    return actual == expected


def check_chart(superset, cursor, ours, theirs, query, from_cube):
    expected = superset.chart(theirs, query)
    assert expected["data"], "PostgreSQL gives no rows"
    executed.clear()
    actual = superset.chart(ours, query)
    for part in ("colnames", "coltypes", "data"):
        assert is_same(actual[part], expected[part]), f"{part}: {str(actual[part])[:500]} is not {str(expected[part])[:500]}"
    if from_cube:
        # Superset finds the type of a custom column with a query that has no aggregate.
        statements = [sql for sql in executed if not sql.endswith("LIMIT 1")]
        assert statements, "no statement was logged"
        for sql in statements:
            cursor.execute("EXPLAIN " + sql)
            plan = [row[0] for row in cursor]
            assert plan[0] == "Route: cube", "\n".join(plan)


def check_stop_button(app, superset, cursor, database):
    def running():
        cursor.execute("SELECT count(*) FROM pg_stat_activity WHERE state = 'active' AND pid <> pg_backend_pid()"
                       " AND query LIKE '%generate_series%'")
        return cursor.fetchone()[0] > 0

    def wait_until(condition):
        deadline = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < deadline, "the statement did not start, or did not stop"
            time.sleep(0.1)

    lab = Superset(app)
    statement = threading.Thread(daemon=True, target=lambda: lab.client.post(
        "/api/v1/sqllab/execute/", json={"database_id": database, "sql": ENDLESS, "client_id": "endless"}, headers=lab.headers))
    statement.start()
    wait_until(running)
    superset.call("query/stop", {"client_id": "endless"})
    wait_until(lambda: not running())
    statement.join()
    error = superset.call("query/updated_since?q=(last_updated_ms:0)")["result"][-1]
    assert error["state"] in ("stopped", "failed") and "limit" not in (error["errorMessage"] or ""), error


def main():
    app = start()
    superset = Superset(app)
    galena, ours = superset.connect("galena", os.environ["PGPORT"])
    reference, theirs = superset.connect("reference", os.environ["REFERENCE_PORT"])
    connection = psycopg2.connect("")
    connection.autocommit = True
    cursor = connection.cursor()

    for path in ("schemas/", "tables/?q=(schema_name:public)"):
        listed = [superset.call(f"database/{number}/{path}")["result"] for number in (galena, reference)]
        assert sorted(map(str, listed[0])) == sorted(map(str, listed[1])), listed
    columns = [superset.call(f"database/{number}/table_metadata/?name=orders&schema=public")["columns"] for number in (galena, reference)]
    assert columns[0] == columns[1], columns

    for chart in FROM_THE_CUBE + FROM_THE_SOURCE:
        name, dataset, query = chart
        try:
            check_chart(superset, cursor, ours[dataset], theirs[dataset], query, chart in FROM_THE_CUBE)
        except (AssertionError, psycopg2.Error) as fault:
            print(f"FAULT in {name}: {fault}", *executed, sep="\n")
    check_stop_button(app, superset, cursor, galena)
    print("finished")


main()
