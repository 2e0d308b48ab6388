"""Hashes, encodings, URLs, number formats and Iceberg's transforms, against Spark."""

import pytest

from judges.expressions import Domain, Judge
from judges.samples import assert_agree, listed, quoted, texts, words

pytestmark = pytest.mark.sanitized

DOMAINS = {
    "s": texts("", "a", "é", "abcd", "a b+c/d~*", "氷河😀", "x" * 57, "long " * 30, "%41", "Straße"),
    "e": texts(
        "",
        "41",
        "141",
        "4g",
        "QQ==",
        "QQ",
        "QQ=",
        "Q",
        "QUI=",
        "QU JD",
        "QUJD!",
        "QQ==QQ==",
        "QUJD====",
        "e9",
    ),
    "i": Domain("int", words("0 1 -1 65 1234567 -2147483648 2147483647")),
    "b": Domain("bigint", words("0 -5 999 1000 9223372036854775807 -9223372036854775808")),
    "x": texts(
        *words("""
            0 -0.0 0.5 1.5 2.5 0.125 0.015 1.005 -0.001 0.0006 0.05 1234567.891 999.9995 1e15 1.2345e25 1e-7
            NaN -Infinity
        """),
        of="double",
    ),
    "m": Domain("decimal(9,3)", words("0 0.5 -0.5 1 -12 -12.5 0.125 1234.56 -123456 1.234 -0.001 100")),
    "w": Domain("decimal(30,2)", words("0 1.27 1.28 -1.28 -1.29 1234567890123456789012.5")),
    "t": texts("2024-07-01 12:00:00.123456", "1500-01-01", "1969-12-31 23:59:59.9", of="timestamp"),
    "n": texts(
        *("0", "12", "012", "1234", "1,234", "12,34", ",234", "1,234.5", "1.234", "5.", " 1 2", "-12", "+12"),
        *("12-", "12+", "-12-", "<12>", "<12", "12>", "$12", "-$1,234.50", "1e2", "1.2,3", "x", "<-12>"),
    ),
    "u": texts(
        *(
            "http://user:pw@example.com:80/a/b%20c?k=1&key=2&e=#top",
            "https://example.com",
            "//example.com/p?k",
            "a/b?k=é",
        ),
        *(
            "mailto:a@example.com",
            "file:///tmp/x",
            "http://my_host/p",
            "http://192.0.2.1:8/",
            "http://192.0.2.300/",
            "",
        ),
        *(
            "http://[2001:db8::1]:80/p",
            "http://[x]/",
            "http://example.com/a b",
            "http://example.com/%zz",
            "http://",
            ":a",
        ),
        *(
            "http://example.com:x/",
            "http://example.com./?#",
            "http://é.example/",
            "1a://b",
            "http://a@b@c/",
            "a:",
            "?k=v",
        ),
        *(
            "http://example.com/p[1]",
            "http://example.com?k=[1]|",
            "http://example.com?k=[1]",
            "http://-a.example",
            "#a#b",
        ),
    ),
}

VALUES = [
    *"sibxmwt",
    "date(t)",
    "float(x)",
    "tinyint(i)",
    "i > 0",
    "binary(s)",
    "t - t2",
    "array(s, s2)",
    "struct(i, array(m))",
]
TEMPLATES = words("""
    999 000 9,999 0,000.00 9,099.9 9. S999 999S MI999 999.MI 999PR 999.99PR $99 S$9,999.99 MI.9 9G999D99 S99MI
    S99PR
""")
DECIMAL_PATTERNS = [
    "",
    "#",
    "0.00",
    "#.##",
    ".##",
    "#,##0.0#",
    "000",
    "#,####",
    "$#,###.00 net",
    "0.0%",
    "#.",
    "##.0",
]
FORMATS = {
    "s": "%s|%8s|%-8S|%.3s|%b",
    "i": "%d|%,d|%08d|%+d|%(,12d|% d|%x|%#X|%o|%s|%-4d",
    "b": "%d|%,020d|%x",
    "x": "%f|%.0f|%.2f|%,.1f|%010.3f|%+e|%.2E|%g|%.3g|%(f|%s|%#.0f",
    "float(x)": "%f|%.10f|%s",
    "m": "%s|%10s",
    "date(t)": "%s|%d",
}


@pytest.fixture(scope="module")
def judge(module_lake, module_recorded_spark):
    return Judge(module_lake, module_recorded_spark, DOMAINS)


def agree_on_columns_and_constants(judge, calls):
    assert_agree(judge, [*calls, *map(judge.with_constants, calls)])


def test_hashes(judge):
    calls = [
        f"{function}({value})" for function in ("hash", "xxhash64") for value in (*VALUES, "i, s, NULL, b")
    ]
    calls += [f"sha2(s, {bits})" for bits in (0, 224, 256, 384, 512, 1)]
    agree_on_columns_and_constants(judge, [*calls, "md5(s)", "sha1(s)", "crc32(s)"])


def test_encodings(judge):
    calls = listed("""
        base64(s); string(unbase64(base64(s))); hex(unbase64(concat('!', base64(s)))); hex(unhex(e))
        hex(to_binary(hex(s))); hex(try_to_binary(e)); hex(try_to_binary(e, 'BASE64'))
        hex(to_binary(s, 'utf-8')); try_to_binary(s, 'x'); make_valid_utf8(unhex(e)); url_encode(s)
        url_decode(url_encode(s)); url_decode(s); try_url_decode(e || '%4' || s); is_valid_utf8(string(unhex(e)))
        try_validate_utf8(unhex(e)); quote(s); to_char(binary(s), 'hex'); to_char(t, 'yyyy-MM'); initcap('ß' || s)
    """)
    for charset in ("UTF-8", "UTF-16", "utf-16le", "UTF-32"):
        calls += [f"hex(encode(s, '{charset}'))", f"decode(encode(s, '{charset}'), '{charset}')"]
    agree_on_columns_and_constants(judge, calls)


def test_the_legacy_settings_replace_what_does_not_convert(lake, recorded_spark):
    settings = {"spark.sql.legacy.javaCharsets": "true", "spark.sql.legacy.codingErrorAction": "true"}
    lake.conf.update(settings)
    recorded_spark.configure(settings)
    query = (
        "SELECT hex(encode('é€氷😀', c)) AS a, decode(X'FFFE41E9', c) AS b "
        "FROM VALUES ('UTF-8'), ('US-ASCII'), ('latin1'), ('windows-1252'), ('UTF-16') t(c) ORDER BY c"
    )
    assert lake.sql(query) == recorded_spark.sql(query)


def test_aes(judge):
    key = quoted("0123456789abcdef")
    calls = listed(f"""
        hex(aes_encrypt(s, {key}, 'ECB')); hex(aes_encrypt(s, repeat({key}, 2), 'CBC', 'PKCS', {key}))
        hex(aes_encrypt(s, {key}, 'gcm', 'DEFAULT', 'twelve bytes', s2)); length(aes_encrypt(s, {key}))
        string(aes_decrypt(aes_encrypt(s, {key}), {key}))
        string(aes_decrypt(aes_encrypt(s, {key}, 'CBC'), {key}, 'CBC'))
        try_aes_decrypt(aes_encrypt(s, {key}), reverse({key})); try_aes_decrypt(s, {key})
    """)
    assert_agree(judge, calls)


def test_urls(judge):
    parts = words("HOST PATH QUERY REF PROTOCOL FILE AUTHORITY USERINFO host")
    keys = [f"parse_url(u, 'QUERY', '{key}')" for key in ("k", "key", "e", "k.y")]
    assert_agree(
        judge, [*(f"parse_url(u, '{part}')" for part in parts), *keys, "try_parse_url(u, 'HOST', 'k')"]
    )


def test_format_number(judge):
    formats = [-1, 0, 1, 2, 3, 20, *map(quoted, DECIMAL_PATTERNS)]
    assert_agree(
        judge,
        [f"format_number({value}, {form})" for value in ("x", "float(x)", "m", "b") for form in formats],
    )


def test_format_string(judge):
    calls = [f"format_string('{form.replace('|%', '|%1$')}', {value})" for value, form in FORMATS.items()]
    agree_on_columns_and_constants(
        judge, [*calls, "printf('%2$s %s %<s%n%2$b 100%%', i, s)", "printf('%c', 233)"]
    )


def test_number_templates(judge):
    calls = [f"{call}, '{form}')" for call in ("to_char(m", "try_to_number(n") for form in TEMPLATES]
    assert_agree(judge, [*calls, "to_char(m, '.99')", "to_number('.5', '.99')", "to_number('.5', '9.9')"])


def test_iceberg_transforms(judge):
    calls = [f"system.bucket(16, {value})" for value in (*"sibmwt", "date(t)", "binary(s)", "tinyint(i)")]
    calls += [f"system.truncate(3, {value})" for value in (*"sibmw", "tinyint(i)")]
    calls += [f"system.{unit}({value})" for unit in ("years", "months", "days") for value in ("t", "date(t)")]
    assert_agree(judge, [*calls, "system.hours(t)", "system.hours(to_timestamp_ntz(t))"])


@pytest.mark.parametrize(
    ("call", "named"),
    [
        ("unbase64('Q')", "not base64"),
        ("to_binary('4g')", "try_to_binary"),
        ("url_decode('100%')", "100%"),
        ("to_number('1x', '99')", "try_to_number"),
        ("to_char(1, '9$')", "9$"),
        ("format_string('%d', 'a')", "%d"),
        ("format_string('%.2f', 1.5)", "cast a decimal"),
        ("format_string('%s %s', 1)", "no argument"),
        ("aes_encrypt('a', 'short')", "16, 24 or 32"),
        ("hash(map(1, 2))", "map"),
    ],
)
def test_what_spark_refuses_is_an_error_that_names_the_cause(lake, recorded_spark, call, named):
    recorded_spark.fails(f"SELECT {call}")
    assert named in lake.fails(f"SELECT {call}")
