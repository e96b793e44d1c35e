package dev.galena.init;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** What a column's name suggests about its values. The last word usually decides: {@code cost_center_id} is a key. */
enum ColumnRole {
    KEY("id key code no nr num number sku uuid guid zip zipcode postcode phone ean isbn upc ref index idx seq pk sk fk"
            + " user customer account session visitor email 号 码"),
    CALENDAR(
            "year yr month mon day hour minute second week quarter weekday dow date dt ds time ts timestamp datetime at"
                    + " period datum 年 年份 月 月份 日 日期 时间 小时 季度 周"),
    CATEGORY("type status state level class category flag kind group rank tier version grade series 类型 状态 等级 类别"),
    COORDINATE("lat latitude lon lng long longitude 经度 纬度"),
    /** A number whose mean makes sense, but whose sum does not. */
    AVERAGED("rate ratio pct percent percentage share score rating age years temp temperature humidity pressure speed"
            + " height margin avg average mean median min max ctr 率 比 龄 温度 评分"),
    /** Money whose sum makes no sense. */
    PRICE("price balance msrp preis 价 价格 余额"),
    MONEY(
            "amount amt revenue sales gmv cost costs fee fees tax profit income spend payment paid total subtotal fare tip"
                    + " salary discount refund freight charge budget expense betrag umsatz 额 费 成本 收入 利润 款"),
    QUANTITY("quantity qty count cnt units volume distance duration delay weight value sold menge 量 数 时长"),
    UNKNOWN("");

    private static final Set<String> UNITS =
            Set.of("usd", "eur", "gbp", "cny", "rmb", "jpy", "cents", "net", "gross", "kg", "km", "ms", "sec", "utc");
    private static final Set<String> COUNT_PREFIXES = Set.of("n", "num", "number", "no", "count", "qty", "total");
    /** Words that are also recognized without a separator, as in {@code customerid} or {@code unitprice}. */
    private static final List<String> SUFFIXES =
            List.of("id", "num", "code", "key", "date", "year", "price", "amount", "cost", "qty");

    @SuppressWarnings("ImmutableEnumChecker") // Set.of is immutable.
    private final Set<String> words;

    ColumnRole(String words) {
        this.words = Set.of(words.split(" ", -1));
    }

    static ColumnRole of(String column) {
        List<String> all = UniqueNames.words(column.replaceAll("(?<=.)[(（\\[].*", ""));
        List<String> words = all.stream()
                .filter(word -> !UNITS.contains(word) && !word.matches("\\d+"))
                .toList();
        if (words.isEmpty()) {
            return UNKNOWN;
        }
        String first = words.get(0);
        String last = words.get(words.size() - 1);
        ColumnRole role = ofWord(last).orElse(UNKNOWN);
        if (Set.of("id", "code", "key").contains(first) || role == KEY) {
            return words.contains("per") ? AVERAGED : KEY;
        }
        if (words.contains("per") || (role.isSummed() && (first.equals("unit") || AVERAGED.words.contains(first)))) {
            return role == MONEY || role == PRICE || ofWord(first).equals(Optional.of(PRICE)) ? PRICE : AVERAGED;
        }
        if (role == PRICE && (first.equals("total") || last.endsWith("总价"))) {
            return MONEY;
        }
        boolean plural = last.matches("[a-z]{2,}[^suio]s");
        return role == UNKNOWN && (plural || (words.size() > 1 && COUNT_PREFIXES.contains(first))) ? QUANTITY : role;
    }

    private static Optional<ColumnRole> ofWord(String word) {
        Optional<ColumnRole> exact = ofExactWord(word);
        if (exact.isPresent()) {
            return exact;
        }
        // Chinese has no spaces, so its longest known ending decides.
        Stream<String> endings = Character.isIdeographic(word.codePointBefore(word.length()))
                ? Stream.of(2, 1).map(length -> word.substring(Math.max(0, word.length() - length)))
                : SUFFIXES.stream().filter(ending -> word.length() > ending.length() + 3 && word.endsWith(ending));
        return endings.flatMap(ending -> ofExactWord(ending).stream()).findFirst();
    }

    private static Optional<ColumnRole> ofExactWord(String word) {
        return Stream.of(values()).filter(role -> role.words.contains(word)).findFirst();
    }

    boolean isSummed() {
        return this == MONEY || this == QUANTITY;
    }

    boolean isMoney() {
        return this == MONEY || this == PRICE;
    }

    boolean isMeasured() {
        return isSummed() || this == PRICE || this == AVERAGED;
    }
}
