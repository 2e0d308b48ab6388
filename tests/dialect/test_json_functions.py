"""The JSON and CSV functions, against Spark, on good, lenient and broken text."""

import random

import pytest

from judges.expressions import Domain, Judge
from judges.samples import assert_agree, listed, quoted, texts, words
from support import assert_same_rows

pytestmark = pytest.mark.sanitized

DOCUMENTS = [
    '{"a":1,"b":"x","c":{"a":2,"b":[1,2]},"d":[{"a":1},{"a":null},{"b":"y"}]}',
    '{ "b" : "é\\u00e9\\n\\"\\/😀\\ud83d\\ude00", "c":{"b":"😀\\u0001"}, "d":["😀",["😀"]] }',
    '{"a":1.50,"b":1e2,"c":[-0,1E400,12345678901234567890123],"d":[[1,2],[3,[4]],[]]}',
    '{"a":"7","b":true,"c":null,"d":[1,"x",3],"e f":0}',
    '{"c":{"a":"no","b":[5]},"a":200,"d":{"a":3}}',
    "{'a':3000000000,'b':'it\\'s'} and more",
    '[{"a":1,"b":"x"},{"a":"y"},null]',
    "[1,[2,3],{},null,4]",
]
ODDITIES = [
    *(
        "",
        " ",
        "null",
        "7",
        '"a"',
        "true",
        "{}",
        "[]",
        "[[]]",
        '{"A":1}',
        '{"a":01}',
        '{"a":NaN}',
        '{"a":"NaN"}',
    ),
    *(
        '{"a":-Infinity}',
        "{a:1}",
        '{"a":1,}',
        '{"a":1/*c*/}',
        '{"b":"line\nbreak","a":1}',
        '{"b":"\\q","a":1}',
    ),
    *('{"a":""}', '{"b":""}', '{"a":"1,234.5"}', '{"a":"QUJD"}', '{"a":"QUJ"}', '{"a":1700000000}'),
    *(
        '{"a":"2024-02-29"}',
        '{"a":"2024-03-10T02:30:00.5"}',
        '{"a":"2024-01-02 03:04:05+01:00"}',
        '{"a":"1-2"}',
    ),
]


def damaged(count):
    """Documents that are cut short, or have one character lost or changed."""
    chance = random.Random(1)
    for _ in range(count):
        text = chance.choice(DOCUMENTS)
        at = chance.randrange(len(text))
        yield text[:at] + chance.choice(["", text[at + 1 :], chance.choice('{}[],:"x0') + text[at + 1 :]])


DOMAINS = {
    "j": texts(*DOCUMENTS, *ODDITIES, *damaged(120)),
    "p": texts("$", "$.a", "$.c.b[1]", "$['e f']", "a", "$.", "$.d[*]", "$[0]", "$..a", "$.d[-1]"),
    "v": texts(
        *("1,x,2.5", "1,x", "1,x,2,3", "", ",,", " 1, x ,2 ", '1,"a,b",NaN', '"1","",Inf', '+1,"a\\"b",1e3'),
        *(
            "x,y,inf",
            '1,a"b,.5',
            "1;x;2",
            "1,NA,NA",
            "true,2024-02-29,1.005",
            "1,a\\b,1d",
            "#1,x,2",
            "1.0,é,-0",
        ),
    ),
    "s": texts("", " a ", "a,b", 'say "hi"', "back\\slash", "line\nbreak", "\t\x01é😀", " ", "#x", 'q"\\'),
    "x": Domain("double", ["0.1", "1e7", "'-0.0'", "'NaN'", "'-Infinity'", "1e-4"]),
    "m": Domain("decimal(20,8)", ["0", "1.5", "-0.00000001"]),
    "t": texts("2024-07-01 12:00:00.123456Z", "1500-01-01Z", "1969-12-31 23:59:59.9Z", of="timestamp"),
}

PATHS = words("""
    $ $.a $.b $.c $.c.b $.c.b[0] $.d[1] $.d[*] $.d[*].a $.d[*].b $.d[*][*] $.d[1][*] $.d[*][0] $[*] $[*].a
    $[1][0] $.* $['c']['a'] $.c[*] $.missing
""")
SCALARS = words("boolean tinyint int bigint float double decimal(6,1) string date timestamp timestamp_ntz")
SCHEMAS = [
    *(f"a {scalar}, b string" for scalar in SCALARS),
    "a interval year to month",
    "a int, c struct<a:int,b:array<int>>, d array<struct<a:int,b:string>>",
    "d array<int>, `e f` int, c string, _corrupt_record string",
    "struct<d:array<string>,c:map<string,int>>",
    "array<struct<a:int,b:string>>",
    "array<string>",
    "array<int>",
]
OPTIONS = words("""
    allowSingleQuotes,false allowUnquotedFieldNames,true allowNumericLeadingZeros,true allowComments,true
    allowUnquotedControlChars,true allowNonNumericNumbers,false allowBackslashEscapingAnyCharacter,true
""")


@pytest.fixture(scope="module")
def judge(module_lake, module_recorded_spark):
    zone = {"spark.sql.session.timeZone": "America/Los_Angeles"}
    module_lake.conf.update(zone)
    module_recorded_spark.configure(zone)
    return Judge(module_lake, module_recorded_spark, DOMAINS)


def test_paths(judge):
    calls = [f"get_json_object(j, {quoted(path)})" for path in PATHS]
    assert_agree(judge, [*calls, "get_json_object(j, p)", "json_array_length(j)", "json_object_keys(j)"])


def test_json_tuple(judge, module_recorded_spark):
    query = "SELECT id, json_tuple(j, 'a', 'c', string(NULL), 'b', 'a', s) FROM awkward_view"
    assert_same_rows(judge.ours([query])[0], module_recorded_spark.sql(query))


def test_from_json(judge):
    calls = [f"from_json(j, '{schema}')" for schema in SCHEMAS]
    calls += [f"from_json(j, 'a double, b string', map{tuple(option.split(','))})" for option in OPTIONS]
    calls += listed("""
        hex(from_json(j, 'a binary').a); from_json(j, 'a timestamp', map('timeZone', 'Asia/Tokyo'))
        from_json(to_json(struct(s, x)), 'map<string,string>')
        from_json(to_json(struct(t, m)), 't timestamp, m float')
        from_json('{"a":"26/08/2015"}', 'a date', map('dateFormat', 'dd/MM/yyyy'))
        from_json('{"a":1,"a":2}', schema_of_json('{"a":0}')); from_json('["\\\\ud83d!"]', 'array<string>')
        get_json_object('["\\\\ud83d!"]', '$[0]')
    """)
    assert_agree(judge, calls)


def test_to_json(judge):
    calls = listed("""
        to_json(struct(s, x, m, t, float(x), date(t), to_timestamp_ntz(t), binary(s), x > 0, t - t2))
        to_json(struct(s, x, array(s, NULL), struct(m)), map('ignoreNullFields', 'false'))
        to_json(array(struct(t, date(t))), map('timestampFormat', 'd MMM HH', 'dateFormat', 'D'))
        to_json(struct(t), map('timeZone', 'UTC')); to_json(map('k', s, 'l', NULL)); to_json(map(1.50, t))
        to_json(map(DATE '2024-01-01', x)); to_json(array(x))
    """)
    assert_agree(judge, calls)


def test_schema_of_json(judge):
    samples = [
        *DOCUMENTS,
        *("", "1", "[]", "{}", "[{}]", '{"a":{},"b":[],"c":[{}],"":1,"1":2,"a`b":3}', "[1,2.5]", '[1,""]'),
        *("[1,123456789012345678901]", "[1e40,true]", '[{"b":1},{"a":[null]},{"a":[1],"b":"x"}]'),
    ]
    calls = [f"schema_of_json({quoted(text)})" for text in samples]
    assert_agree(judge, [*calls, "schema_of_json('[{\"a\":01}]', map('allowNumericLeadingZeros', 'true'))"])


def test_schema_of_csv(judge):
    numbers = "1,3000000000,12345678901234567890123,1.,1.5,1e3,NaN, 1,1d"
    others = '2024-01-01,2024-1-1,2024-01,2024-01-01T10:00:00Z,TRUE,,"1,000",abc'
    assert_agree(judge, [f"schema_of_csv('{numbers}')", f"schema_of_csv('{others}')"])


def test_csv(judge):
    calls = listed("""
        from_csv(v, 'a int, b string, c double'); from_csv(v, 'a boolean, b date, c decimal(4,2)')
        from_csv(v, 'a string, _corrupt_record string, b string, c float', map('nullValue', 'NA'))
        from_csv(replace(v, '"'), 'a bigint, b string', map('sep', ';'))
        from_csv(concat('"a"b,', v), 'a string, b string'); from_csv('a::"b', 'a string, b string', map('sep', '::'))
        to_csv(struct(s, x, m, t, date(t), x > 0)); to_csv(struct(nvl(s, '')))
        to_csv(struct(s, s2), map('quoteAll', 'true'))
        to_csv(struct(s, t), map('sep', '|', 'nullValue', 'NA', 'escape', '"', 'timestampFormat', 'yyyy|MM'))
    """)
    assert_agree(judge, calls)


@pytest.mark.parametrize(
    ("call", "named"),
    [
        ("from_json('{\"a\":\"x\"}', 'a int', map('mode', 'FAILFAST'))", "PERMISSIVE"),
        ("from_json('{}', 'a int', map('locale', 'de'))", "option locale is not supported"),
        ("from_json('{}', 'a integral')", "a integral"),
        ("from_json('{\"a\":1,\"a\":2}', 'map<string,int>')", "repeated key"),
        ("schema_of_json('{')", "not JSON"),
    ],
)
def test_errors_name_their_cause(lake, call, named):
    assert named in lake.fails(f"SELECT {call}")


def test_text_nested_too_deeply_is_malformed(judge):
    nested = "concat(repeat('[', {0}), repeat(']', {0}))"
    assert_agree(
        judge, [f"length(get_json_object({nested.format(depth)}, '$'))" for depth in (1000, 1001, 100000)]
    )
