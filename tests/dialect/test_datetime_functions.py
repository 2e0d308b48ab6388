"""Dates, timestamps and intervals, against Spark, in zones with and without daylight saving."""

import pytest

from judges.expressions import Domain, Judge
from judges.samples import assert_agree, listed, quoted, texts, words

pytestmark = pytest.mark.sanitized

DAYS = words("""
    1970-01-01 1969-12-31 2024-02-29 2023-02-28 2024-01-31 2024-03-31 2024-04-30 2021-01-03 2020-12-31
    2018-12-31 2024-03-10 2024-11-03 2018-11-04 1582-10-04 1582-10-10 1582-10-15 0001-01-01 1000-03-01
    1900-02-28 9999-12-31 2100-07-04
""")
# In UTC. Many are near a change of the clock in Los Angeles, São Paulo or on Lord Howe Island.
MOMENTS = words("""
    1970-01-01T00:00:00 1969-12-31T23:59:59.999999 2024-02-29T12:34:56.789 2024-03-10T09:59:59
    2024-03-10T10:00:00 2024-03-09T10:30:00 2024-11-03T08:30:00 2024-11-03T09:30:00.000001 2024-11-02T08:30:00
    2024-11-04T09:30:00 2018-11-04T03:00:00 2018-11-04T14:00:00 2018-02-18T02:30:00 2024-04-06T15:10:00
    2024-10-05T15:40:00 2024-03-10T02:30:00 2024-11-03T01:30:00 2024-01-31T23:00:00 2023-12-31T12:00:00.12
    1582-10-10T01:02:03 0100-06-01T13:00:00 1883-11-18T19:59:00 1905-05-05T05:05:05.5 2200-07-01T00:00:00
""")

DOMAINS = {
    "d": texts(*DAYS, of="date"),
    "t": Domain("timestamp", [f"'{text}Z'" for text in MOMENTS]),
    "l": texts(*MOMENTS, of="timestamp_ntz"),
    "n": Domain("int", words("0 1 -1 2 7 12 -13 23 24 28 30 31 59 60 365 2024 -1000")),
    "x": Domain("double", words("0.5 1 -1.5 2.25 0.1 3 1e-7 60 59.999999")),
    "ym": Domain("interval year to month", texts("0-0", "0-1", "-0-1", "1-0", "2-11", "-3-6").values),
    "dt": Domain(
        "interval day to second",
        texts(
            "0 0:0:0", "1 0:0:0", "-1 0:0:0", "0 1:0:0", "2 3:4:5.000006", "-0 0:0:0.5", "-9 23:59:59"
        ).values,
    ),
    "s": texts(
        *(
            "2024-02-29",
            "2023-02-29",
            "2024-3-5",
            "2024",
            "2024-07",
            " 2024-01-02 ",
            "2024-01-02x",
            "20240102",
            "",
        ),
        *(
            "2024-03-10 02:30:00",
            "2024-11-03 01:30:00",
            "2024-01-02T03:04",
            "2024-01-02 3",
            "2024-01-02 24:00:00",
        ),
        *(
            "2024-01-02 03:04:05.123456789",
            "2024-01-02T03:04:05Z",
            "2024-01-02 03:04:05 +5:30",
            "2024-01-02T",
        ),
        *(
            "2024-01-02 03:04:05 Europe/Oslo",
            "2024-01-02 03:04:05-0800",
            "2024-01-02 03:04:05 Mars",
            "1582-10-10",
        ),
        *(
            "2024-01-02 03:04Z",
            "2024-01-02 03:04:05.",
            "2024-01-02 03:04:60",
            "02024-01-02",
            "24-01-02",
            "abc",
        ),
        *(
            "2024/01/02",
            "2024-01-02 03:04:05 UTC+1",
            "2024-01-02 03:04:05 PST",
            "+2024-01-02",
            "2024-01-02 03:",
        ),
    ),
    "z": texts(
        "UTC", "Asia/Tokyo", "America/Los_Angeles", "Europe/Dublin", "+05:30", "GMT-3", "PST", "EST", "CET"
    ),
    "u": texts(
        *words("""
            year YYYY yy quarter MM mon month week DAY dd hour minute second millisecond microsecond x
        """)
    ),
    "w": texts("Mon", "tu", "WEDNESDAY", "sun", "SA", "thur", "f", " fri"),
}

PARTS = words("year quarter month day dayofyear dayofweek weekday weekofyear hour minute second last_day")
FIELDS = words("year yearofweek quarter month week day dayofweek dow_iso doy hour minute second")
UNITS = words("year quarter month week day hour minute second millisecond microsecond")
PATTERNS = [
    "yyyy-MM-dd HH:mm:ss.SSSSSS",
    "y yy yyy yyyyy G GGGG",
    "M MM MMM MMMM L LLL d dd D DD DDD",
    "E EEEE Q QQ QQQ QQQQ q F",
    "h hh K k H a m s S SSS SSSSSSSSS",
    "X XX XXX XXXXX x xxx Z ZZZZ ZZZZZ O OOOO VV",
    "yyyyMMdd\\'T\\'HHmmss[.SSS] \\'o\\'\\'clock\\' 年",
]

ZONED = [
    *(f"{part}({source})" for part in PARTS for source in "ts"),
    *(f"date_format({source}, '{pattern}')" for pattern in PATTERNS for source in "tdl"),
    *(f"unix_micros(timestampadd({unit}, n, t))" for unit in UNITS),
    *(f"timestampdiff({unit}, t, t2)" for unit in UNITS),
    *(
        f"{source} {sign} {amount}"
        for source in "dtl"
        for sign in "+-"
        for amount in ("ym", "dt", "make_interval(0, n, 0, n2)")
    ),
    *(f"{a} - {b}" for a in "dtl" for b in ("d2", "t2", "l2")),
    *(
        f"unix_micros({moment})"
        for moment in listed("""
        date_trunc(u, t); date_trunc(u, d); t + dt; t - ym; t + INTERVAL 1 DAY; t + INTERVAL 24 HOURS
        t + make_interval(0, 0, 0, 1, n); to_timestamp(s); timestamp(l); timestamp(d)
        from_utc_timestamp(t, z); to_utc_timestamp(t, z); make_timestamp(2024, 3, 10, n, n2, x)
        make_timestamp(2024, 11, 3, n, 30, x, z); to_timestamp(l, 'yyyy')
    """)
    ),
    *listed("""
        months_between(t, t2); months_between(t, d, false); months_between(l, s); datediff(t, t2); to_date(t)
        to_date(s); to_timestamp_ntz(s); to_timestamp_ntz(t); try_to_timestamp(s); unix_timestamp(t)
        unix_timestamp(d); unix_timestamp(l); from_unixtime(n * 100000)
        from_unixtime(unix_seconds(t), 'dd/MM/yy HH'); trunc(t, u); convert_timezone(z, l)
        convert_timezone(z, z2, t); s + dt; s - INTERVAL 1 DAY; date_add(t, n); timestampadd(DAY, n, l)
        timestampadd(HOUR, n, d); timestampdiff(HOUR, l, l2); timestampdiff(DAY, d, d2)
        extract(SECOND FROM t); d + make_interval(0, 0, 0, 1, n); to_date(l, 'yyyy'); to_date(d, 'yyyy')
        to_timestamp_ntz(d, 'y'); to_timestamp_ntz(t, 'y'); t < l; d = t
    """),
]

UNZONED = [
    *(f"{part}({source})" for part in PARTS for source in "dl"),
    *(f"extract({field} FROM {source})" for field in FIELDS for source in "dl"),
    *(
        f"date_part('{field}', {source})"
        for field in ("y", "mon")
        for source in ("ym", "make_interval(n, n2)")
    ),
    *(
        f"date_part('{field}', {source})"
        for field in "dhms"
        for source in ("dt", "make_interval(0, 0, 0, n, n2, n3, x)")
    ),
    *(
        f"{span} {operator} {factor}"
        for span in ("ym", "dt")
        for operator in "*/"
        for factor in ("x", "7", "2.5")
    ),
    *listed("""
        add_months(d, n); date_add(d, n); date_sub(d, n); d + n; n + d; d - n; d + NULL; d - NULL; NULL - d
        t - NULL; NULL + dt; datediff(d, d2); date_add(d, '3'); date_add(s, 1Y); next_day(d, w); trunc(d, u)
        unix_date(d); date_from_unix_date(n); unix_seconds(t); unix_millis(t); timestamp_seconds(n)
        timestamp_seconds(x); timestamp_seconds(n * 1.25); timestamp_millis(n); timestamp_micros(n)
        to_timestamp(n); to_date(n); to_date(20240100 + n, 'yyyyMMdd'); make_date(n, n2, n3)
        make_timestamp_ntz(2024, 2, n, n2, n3, x); make_ym_interval(n, n2); make_dt_interval(n, n2, n3, x)
        make_interval(n, n2, n3, n, n2, n3, x); make_interval(); ym + ym2; dt - dt2; -ym; abs(dt); n * dt
        signum(ym); dt div dt2; dt + INTERVAL 1 HOUR; ym < ym2; d + INTERVAL 3 DAYS; d - INTERVAL '1' YEAR
        d + INTERVAL 25 HOURS; s - d; make_interval(n, 1) + make_interval(0, n2, 1)
        make_interval(n, 1, 0, n2, 5) * x; make_interval(n, 1, 0, n2, 5) / (x + 2); try_add(d, n)
        try_divide(dt, n); try_multiply(ym, 1e9); CAST(dt AS INTERVAL HOUR)
        CAST(dt AS INTERVAL MINUTE TO SECOND); CAST(ym AS INTERVAL MONTH); CAST(n AS INTERVAL DAY); bigint(dt)
        date_format(add_months(d, n * 12), 'yyyy yy y'); add_months(d, n * 12)
    """),
]

# For each pattern, texts that fit it or that Spark 2 refused as well. Spark 3 fails on those in between.
READINGS = {
    "yyyy-MM-dd": [
        "2024-02-29",
        "2023-02-29",
        "0001-01-01",
        "1582-10-10",
        "",
        "2024-13-01",
        "x",
        "0000-01-01",
    ],
    "d/M/y": ["1/2/2024", "01/02/24", "31/4/2024", "9/12/5"],
    "dd-MMM-yy": ["05-Jan-69", "05-JAN-99", "05-sep-00", "05-Foo-00"],
    "MMMM d, yyyy": ["March 5, 2024", "may 31, 1999", "March, 2024"],
    "yyyyMMddHHmmss": ["20240310023000", "20241103013000", "2024"],
    "yyyyMMddHHmmssSSS": ["x"],
    "yyyyDDD": ["2024366", "2023366", "2023001"],
    "yyyy-MM": ["2024-07"],
    "HH:mm": ["23:59", "00:00", "25:00"],
    "h:mm a": ["12:00 AM", "12:30 pm", "1:05 PM", "13:05 PM"],
    "yyyy-MM-dd hh:mm": ["2024-01-02 12:00", "2024-01-02 03:00"],
    "yyyy-MM-dd kk": ["2024-01-02 24", "2024-01-02 01"],
    "yyyy-MM-dd HH:mm:ss.SSSSSS": [
        "2024-01-02 03:04:05.1",
        "2024-01-02 03:04:05.123456",
        "2024-01-02 03:04:05",
    ],
    "yyyy-MM-dd[ HH:mm[:ss]]": ["2024-01-02", "2024-01-02 03:04", "2024-01-02 03:04:05"],
    "yyyy-MM-dd'T'HH:mm:ssXXX": [
        "2024-01-02T03:04:05Z",
        "2024-01-02T03:04:05-08:00",
        "2024-01-02t03:04:05+00:00",
    ],
    "yyyy-MM-dd HH:mmX": ["2024-01-02 03:04+01", "2024-01-02 03:04+0130", "2024-01-02 03:04z"],
    "dd/MMM/yyyy:HH:mm:ss Z": [
        "10/Oct/2000:13:55:36 -0700",
        "10/Oct/2000:13:55:36 +0000",
        "10/Oct/2000:13:55:36 -0000",
    ],
    "yyyy-MM-dd HH:mm VV": [
        "2024-07-02 03:04 Europe/Oslo",
        "2024-07-02 03:04 +02:00",
        "2024-07-02 03:04 UTC",
    ],
    "yyyy-MM-dd HH:mm z": ["2024-07-02 03:04 UTC", "2024-07-02 03:04 GMT", "2024-07-02 03:04 GMT+02:00"],
    "y G": ["44 BC", "2024 AD"],
}


@pytest.fixture(scope="module")
def judge(module_lake, module_recorded_spark):
    return Judge(module_lake, module_recorded_spark, DOMAINS)


@pytest.fixture
def zone(request, module_lake, module_recorded_spark):
    setting = {"spark.sql.session.timeZone": request.param}
    module_lake.conf.update(setting)
    module_recorded_spark.configure(setting)


@pytest.mark.parametrize(
    "zone",
    ["UTC", "America/Los_Angeles", "America/Sao_Paulo", "Australia/Lord_Howe", "+05:30"],
    indirect=True,
)
def test_functions_that_read_the_session_zone(judge, zone):
    assert_agree(judge, ZONED)


@pytest.mark.parametrize("zone", ["America/Los_Angeles"], indirect=True)
def test_functions_that_do_not(judge, zone):
    assert_agree(judge, UNZONED)


@pytest.mark.parametrize("zone", ["America/Los_Angeles"], indirect=True)
def test_constants(judge, zone):
    assert_agree(judge, [judge.with_constants(text) for text in ZONED + UNZONED])


@pytest.mark.parametrize("zone", ["America/Los_Angeles"], indirect=True)
def test_reading_by_pattern(judge, zone):
    calls = []
    for pattern, samples in READINGS.items():
        values = f"array({', '.join(map(quoted, samples))})"
        calls += [
            f"transform({values}, v -> {call.format(quoted(pattern))})"
            for call in (
                "unix_micros(to_timestamp(v, {}))",
                "to_date(v, {})",
                "to_timestamp_ntz(v, {})",
                "unix_timestamp(v, {})",
            )
        ]
    assert_agree(judge, calls)


@pytest.mark.parametrize(
    ("call", "named"),
    [
        ("date_format(DATE '2024-01-01', 'YYYY-ww')", "YYYY"),
        ("date_format(DATE '2024-01-01', 'yyyy\\'')", "quote"),
        ("to_date('Mon', 'EEE')", "only for formatting"),
        ("from_utc_timestamp('2024-01-01', 'Mars/Olympus')", "Mars/Olympus"),
        ("extract(century FROM DATE '2024-01-01')", "century"),
        ("INTERVAL 1 DAY / 0", "try_divide"),
    ],
)
def test_what_spark_refuses_is_an_error_that_names_the_cause(lake, recorded_spark, call, named):
    recorded_spark.fails(f"SELECT {call}")
    assert named in lake.fails(f"SELECT {call}")


def test_the_time_parser_policy(lake, recorded_spark):
    query = "SELECT to_date('2024-1-5', 'yyyy-MM-dd')"
    policy = "SET spark.sql.legacy.timeParserPolicy="
    assert lake.sql(query) == recorded_spark.sql(query) == [(None,)]
    assert "timeParserPolicy" in lake.fails(policy + "EXCEPTION", query)
    assert "by its week" in lake.fails(policy + "LEGACY", "SELECT to_date('2024-01-05', 'YYYY-MM-dd')")


LEGACY_READINGS = {
    "yyyy-MM-dd": "2024-1-5|2024-01-05 10:00| 2024- 1- 5x|24-01-05|2023-02-29|2024-13-01|0001-01-01|2024-01"
    "|-2024-01-05|2018-11-04|",
    "MM/dd/yyyy": "1/5/2024|13/05/2024|01/05/24|2024/01/05|1/32/2024|0/1/2024",
    "dd-MMM-yy": "5-jan-24|05-January-99|05-Jan-2024|05-Jan-5|29-Feb-00|05-Jnu-24|05-Jan-70",
    "yyyyMMddHHmm": "202401051030|2024010510305|20240105103|2024 1 51030|202401052430",
    "M/d/yyyy h:mm:ss a": "1/5/2024 12:00:00 AM|1/5/2024 12:30:00 pm|1/5/2024 13:00:00 PM|1/5/2024 0:00:00 AM|1/5/2024 3:4:5  PM",
    "yyyy-MM-dd HH:mm a": "2024-01-05 10:00 PM|2024-01-05 22:00 PM|2024-03-10 02:30 AM|2024-11-03 01:30 AM",
    "yyyy-MM-dd'T'HH:mm:ss.SSS": "2024-01-05T10:00:00.5|2024-01-05T10:00:00.123456|2024-01-05t10:00:00.123|2024-01-05T10:00:60.0",
    "EEE MMM dd kk:mm:ss Z yyyy": "Fri Jan 05 24:00:00 +0130 2024|Monday Jan 05 10:00:00 +0000 2024"
    "|Friday Jan 05 10:00:00 GMT-8:00 2024"
    "|Fri Jan 05 10:00:00 UTC 2024|Fri Jan 05 10:00:00 +01:00 2024|Fri Jan 05 10:00:00 GMT 2024",
    "yyyy-DDD HHXXX": "2024-366 10Z|2023-366 10Z|2024-60 10-03:30|2024-60 10+0330|2024-0 10Z|2024-60 10+15:00",
}
LEGACY_FORMATS = [
    "YYYY-ww-u W F D",
    "yy y yyyyy MMMMM MMM M EEEEE E G",
    "H k K hh a m ss S SSSS",
    "Z X XX XXX",
    "[d]'o''c' ''",
]


@pytest.mark.parametrize("zone", ["UTC", "America/Los_Angeles"])
def test_the_legacy_policy_reads_and_writes_as_spark_2(lake, recorded_spark, zone):
    def over(values, call):
        return (
            f"SELECT v, {call} AS r FROM VALUES {', '.join(f'({quoted(v)})' for v in values)} t(v) ORDER BY v"
        )

    moments = [text for text in MOMENTS + DAYS if text > "1901"] + ["2021-12-26", "2022-01-01", "2023-01-01"]
    queries = [
        *(
            over(texts.split("|"), f"unix_millis(to_timestamp(v, {quoted(p)}))")
            for p, texts in LEGACY_READINGS.items()
        ),
        *(over(moments, f"date_format(timestamp(v), {quoted(p)})") for p in LEGACY_FORMATS),
        over(
            ["2024-1-5 1:2:3", "2024-01-05 01:02:03"],
            "struct(unix_timestamp(v), string(to_timestamp_ntz(v, 'yyyy-MM-dd HH:mm:ss')))",
        ),
    ]
    setup = ["SET spark.sql.legacy.timeParserPolicy=LEGACY", f"SET spark.sql.session.timeZone={zone}"]
    ours, theirs = (sum(side.queries(setup + queries)[2:], []) for side in (lake, recorded_spark))
    assert [(a, b) for a, b in zip(ours, theirs, strict=True) if a != b] == []
