"""`sandur import` and csv.`path` on CSV files as people save them."""

import gzip

import pytest

from support import Failure, assert_same_rows
from support.imports import imported, refusal, save

CLEAN = (
    "id,full name,zip,length,seen\n"
    '1,"Aletsch, Great",03984,22.6,2024-01-31\n'
    '2,"氷河 ""A""\nsecond line",16100,1063.25,2024-02-05\n'
    "3,,00501,,2023-12-25\n"
)
COLUMNS = ["id", "full name", "zip", "length", "seen"]
ROWS = [
    (1, "Aletsch, Great", "03984", 22.6, "2024-01-31"),
    (2, '氷河 "A"\nsecond line', "16100", 1063.25, "2024-02-05"),
    (3, None, "00501", None, "2023-12-25"),
]
TYPES = ("bigint", "string", "string", "double", "date")


def respelled(text, *pairs):
    for old, new in pairs:
        assert old in text
        text = text.replace(old, new)
    return text


def delimited(mark):
    return CLEAN.replace(",", mark).replace(f"Aletsch{mark}", "Aletsch,")


def dated(*dates):
    return respelled(CLEAN, *zip(["2024-01-31", "2024-02-05", "2023-12-25"], dates, strict=True))


SAVED = {
    "clean": CLEAN,
    "byte order mark": "\ufeff" + CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CRLF but LF in cells": CLEAN.replace("\n", "\r\n").replace("\r\nsecond", "\nsecond"),
    "mixed line ends": CLEAN.replace("\n", "\r\n", 2),
    "no last line end": CLEAN.rstrip(),
    "UTF-16 with a mark": delimited("\t").replace("\n", "\r\n").encode("utf-16"),
    "semicolons": delimited(";"),
    "tabs": delimited("\t"),
    "bars": delimited("|"),
    "decimal commas": respelled(delimited(";"), ("22.6", "22,6"), ("1063.25", "1063,25")),
    "decimal commas and thousands": respelled(delimited(";"), ("22.6", "22,6"), ("1063.25", "1.063,25")),
    "quoted decimal commas": respelled(CLEAN, ("22.6", '"22,6"'), ("1063.25", '"1063,25"')),
    "thousands": respelled(CLEAN, ("1063.25", '"1,063.25"')),
    "blank lines": "\n" + respelled(CLEAN, ("\n3,", "\n\n3,")) + "\n\n",
    "lines of spaces": respelled(CLEAN, ("\n3,", "\n  \n3,")) + " \t\n",
    "a space after each comma": respelled(CLEAN.replace(",", ", "), (",  ", ", ")),
    "full-width digits and no-break spaces": respelled(
        CLEAN, ("22.6", "\uff12\uff12\uff0e\uff16"), ("1063.25", "1\u00a0063.25")
    ),
    "spaces between thousands": respelled(delimited(";"), ("22.6", "22,6"), ("1063.25", "1 063,25")),
    "wide spaces around names": respelled(CLEAN, ("full name,zip", "\u3000full name\u3000,zip\u00a0 ")),
    "blank rows": respelled(CLEAN, ("\n3,", "\n,,,,\n3,")) + ",,,,\n",
    "title": "Glacier survey\n" + CLEAN,
    "title and a blank line": "Glacier survey\nExported on May 5, 2024\n\n" + CLEAN,
    "padded title": "Glacier survey,,,,\n,,,,\n" + CLEAN,
    "title with a comma over tabs": "Survey, 2024\n" + delimited("\t"),
    "Excel's hint": "sep=;\n" + delimited(";"),
    "empty last columns": respelled(
        CLEAN, *[(f"{end}\n", f"{end},,\n") for end in ("seen", "31", "05", "-25")]
    ),
    "spaces around names": respelled(CLEAN, ("id,full name,zip", " id , full name ,zip")),
    "year first with slashes": dated("2024/1/31", "2024/2/5", "2023/12/25"),
    "Japanese dates": dated("2024年1月31日", "2024年2月5日", "2023年12月25日"),
    "day first": dated("31.01.2024", "05.02.2024", "25.12.2023"),
    "month first": dated("1/31/2024", "2/5/2024", "12/25/2023"),
    "month names": dated("31-Jan-2024", "5 February 2024", '"Dec 25, 2023"'),
}


@pytest.fixture(scope="module")
def by_path(module_lake):
    paths = [save(module_lake, f"{number}.csv", content) for number, content in enumerate(SAVED.values())]
    typed = ", ".join(f"typeof(`{name}`)" for name in COLUMNS)
    outcomes = module_lake.attempt([f"SELECT *, {typed} FROM csv.`{path.name}`" for path in paths])
    return dict(zip(SAVED, outcomes, strict=True))


@pytest.mark.parametrize("kind", SAVED)
def test_every_way_of_saving_gives_the_clean_table(by_path, kind):
    rows = by_path[kind]
    assert not isinstance(rows, Failure), rows.message
    assert rows.columns[:5] == COLUMNS
    assert rows == [row + TYPES for row in ROWS]


@pytest.mark.parametrize("kind", SAVED)
def test_every_way_of_saving_is_imported_as_the_clean_table(lake, kind):
    rows = imported(lake, SAVED[kind])
    assert (rows, rows.columns) == (ROWS, COLUMNS)


def test_japanese_and_spaces_in_a_path_and_a_header(lake):
    save(lake, "月次 報告/売上 (1).csv", "氏 名,年齢\n山田 太郎,42\n")
    assert lake.sql("SELECT `氏 名`, `年齢` FROM csv.`月次 報告/売上 (1).csv`") == [("山田 太郎", 42)]


def test_a_folder_is_imported_with_its_subfolders_but_not_its_hidden_files(lake):
    for number, name in enumerate(["a.csv", "more/b.csv", "_c.csv", ".d.csv"]):
        save(lake, f"in/{name}", f"id\n{number}\n")
    lake.run("import", "in", "--table", "t", "--mode", "append")
    assert_same_rows(lake.sql("SELECT * FROM t"), [(0,), (1,)])


def test_spark_reads_an_imported_table(lake, spark):
    assert imported(lake, gzip.compress(CLEAN.encode()), name="氷河 一覧 [2024].csv.gz") == ROWS
    rows = spark.sql("SELECT * FROM t")
    assert (rows, rows.columns, tuple(rows.types)) == (ROWS, COLUMNS, TYPES)


def test_a_title_is_left_out_with_a_notice(lake):
    done = lake.run("import", save(lake, "in.csv", "Glacier survey\nid,name\n1,Aletsch\n"), "--table", "t")
    assert "in.csv: Glacier survey\nImported 1 row(s)" in done.stderr
    assert done.stdout == ""


@pytest.mark.parametrize(
    ("encoding", "word"), [("shift_jis", "表示ソ①"), ("latin-1", "Glacière"), ("utf-16", "氷河🧊")]
)
def test_another_encoding_is_refused_until_it_is_named(lake, encoding, word):
    codec = {"shift_jis": "cp932", "utf-16": "utf-16-le"}.get(encoding, encoding)
    content = f"id,{word}\r\n1,{word}\r\n".encode(codec)
    message = refusal(lake, content)
    assert "Line 1 of" in message
    assert "--encoding" in message
    assert imported(lake, content, "--encoding", encoding).dicts() == [{"id": 1, word: word}]


def test_characters_and_line_ends_that_straddle_the_pieces_of_a_large_file(lake):
    content = "n,word\r\n" + "".join(f"{n},🧊{'氷' * (n % 7)}\r\n" for n in range(150_000))
    for name, data in {
        "a.csv": content.encode("utf-16"),
        "b.csv.gz": gzip.compress(content.encode(), 1),
    }.items():
        save(lake, name, data)
        check = "count_if(word = concat('🧊', repeat('氷', int(n % 7))))"
        assert lake.sql(f"SELECT count(DISTINCT n), {check} FROM csv.`{name}`") == [(150_000, 150_000)]


AMBIGUOUS = {
    "day or month": (
        "d\n01/02/2024\n03/04/2024\n",
        "--date-format",
        "dd/MM/yyyy",
        ["2024-02-01", "2024-04-03"],
    ),
    "short years": ("d\n31/01/24\n", "--date-format", "dd/MM/yy", ["2024-01-31"]),
    "afternoons": (
        "d\n1/2/2024 3:04 PM\n",
        "--timestamp-format",
        "M/d/yyyy h:mm a",
        ["2024-01-02T15:04:00.000Z"],
    ),
    "a comma in each row": ("Name;Preis, EUR\nA;1,5\nC;2,5\n", "--delimiter", ";", ["A", "C"]),
    "a comma in each row of tabs": ("Name\tPrice, EUR\nA\t1,5\n", "--delimiter", "\\t", ["A"]),
    "more commas than semicolons": (
        "Чай;Цена, ₽;Вес, кг, нетто\nЧай;1,5;2,5,0\n",
        "--delimiter",
        ";",
        ["Чай"],
    ),
    "late commas in one column": (
        "name\nAnn\nBob\nSmith,John\nDoe,Jane\n",
        "--delimiter",
        ";",
        ["Ann", "Bob", "Smith,John", "Doe,Jane"],
    ),
    "two tables": ("id,name\n1,a\n2,b\n\nx,y,z\n7,8,9\n4,5,6\n1,2,3\n", "--skip-rows", "4", [7, 4, 1]),
    "thousands or a fraction": ('n,x\n"1,234",a\n5,b\n', "--decimal-separator", ".", [1234, 5]),
    "a point between semicolons": ("n;x\n1.234;a\n5;b\n", "--decimal-separator", ",", [1234, 5]),
    "no header": ("1,Aletsch\n2,Baltoro\n", "--header", "false", [1, 2]),
    "months as names": ("2024-01,2024-02\n7,8\n", "--header", "true", [7]),
    "a title of two cells": ("Exported by,Ann\nid,name,zip\n1,a,b\n", "--skip-rows", "1", [1]),
    "one column with commas": (
        "name\nSmith, John\nDoe, Jane\n",
        "--delimiter",
        ";",
        ["Smith, John", "Doe, Jane"],
    ),
    "a comment as wide as the rows": (
        "# made by tool, v1\nname,city\nAnn,Oslo\nBo,Rome\n",
        "--skip-rows",
        "1",
        ["Ann", "Bo"],
    ),
    "a comment over one column": ("# made by tool\nname\nAnn\n", "--skip-rows", "1", ["Ann"]),
    "a comment over an index": ("# made by tool, v1\n,city\nAnn,Oslo\n", "--skip-rows", "1", ["Ann"]),
    "a comment in brackets": ("/* by tool,v1 */\nname,city\nAnn,Oslo\n", "--skip-rows", "1", ["Ann"]),
    "a label as wide as the rows": ("Report:,Cities\nname,city\nAnn,Oslo\n", "--skip-rows", "1", ["Ann"]),
    "a sentence as wide as the rows": (
        "Made by tool, v1\nname,city\nAnn,Oslo\n",
        "--skip-rows",
        "1",
        ["Ann"],
    ),
    "a title as wide as the rows": ("Report,May\nname,size\nA,1\nB,2\n", "--skip-rows", "1", ["A", "B"]),
    "a wide title and a gap": ("Report;May\n\nname;city\nAnn;Oslo\n", "--skip-rows", "2", ["Ann"]),
    "a header like a comment": ("#tag,city\nab,Oslo\ncd,Rome\n", "--skip-rows", "0", ["ab", "cd"]),
    "one column of decimal commas": ("Preis, EUR\n1,5\n12,25\n", "--delimiter", ";", [1.5, 12.25]),
    "backslashes before quotes": ('a,b\n"5\\" disk",1\n', "--escape", "\\", ['5" disk']),
}


@pytest.mark.parametrize("kind", AMBIGUOUS)
def test_the_error_for_an_ambiguous_file_names_the_option_that_settles_it(lake, kind):
    content, flag, value, first_column = AMBIGUOUS[kind]
    assert flag in refusal(lake, content)
    assert imported(lake, content, flag, value).column() == first_column


FIRST_ROWS = {
    "commas in cells between tabs": (
        "name\taddr\nA\tMain St, Oslo, NO\nC\tHigh St, Bath, UK\nD\tRue, Paris, FR\n",
        {"name": "A", "addr": "Main St, Oslo, NO"},
    ),
    "lists between semicolons": ("name;tags\nA;x,y,z\nC;p,q,r\nD;s,t,u\n", {"name": "A", "tags": "x,y,z"}),
    "lists below a title": ("Tags\nname;tags\nA;x,y,z\nC;p,q,r\nD;s,t,u\n", {"name": "A", "tags": "x,y,z"}),
    "lists and a line of spaces": (
        "name;tags\nA;x,y,z\nC;p,q,r\n \nD;s,t,u\n",
        {"name": "A", "tags": "x,y,z"},
    ),
    "lists between commas": ("name,tags\nA,x|y|z\nC,p|q|r\nD,s|t|u\n", {"name": "A", "tags": "x|y|z"}),
    "quoted semicolons": ('id,"a;b"\n1,"c;d"\n', {"id": 1, "a;b": "c;d"}),
    "quoted commas": ('id;"Preis, EUR"\n1;"1,5"\n', {"id": 1, "Preis, EUR": 1.5}),
    "an index of two levels": (",,v\na,b,c\nd,e,f\n", {"_c0": "a", "_c1": "b", "v": "c"}),
    "a bank's preamble": (
        "Account,DE12\nFrom,2024-01-31\n\nto,why,sum\nBo,x,5\nCy,y,6\n",
        {"to": "Bo", "why": "x", "sum": 5},
    ),
    "two lines of title": ("Survey\nMay\nname,size\nA,1\nB,2\n", {"name": "A", "size": 1}),
    "a comment over numbers": ("# made by tool, v1\nname,size\nA,1\n", {"name": "A", "size": 1}),
    "comments of other widths": ("# a, b, c\n# d\nname,city\nAnn,Oslo\n", {"name": "Ann", "city": "Oslo"}),
    "a number sign in the header": ("# of rooms,city\n3,Oslo\n4,Rome\n", {"# of rooms": 3, "city": "Oslo"}),
    "a space in the header alone": ("a, b\n1,2\n", {"a": 1, "b": 2}),
    "no value in the first row": ("name,size\nA,NA\nB,1\nC,2\n", {"name": "A", "size": "NA"}),
    "twelve hours": (
        "a,b,c\n2024-01-31 3:04 PM,1/31/2024 12:04:05 am,31 Jan 2024 12:00 PM\n",
        {"a": "2024-01-31T15:04:00.000Z", "b": "2024-01-31T00:04:05.000Z", "c": "2024-01-31T12:00:00.000Z"},
    ),
    "a phone number": ("phone,n\n612 345 678,1\n", {"phone": "612 345 678", "n": 1}),
}


@pytest.mark.parametrize("kind", FIRST_ROWS)
def test_the_header_and_the_first_row_are_found(lake, kind):
    content, first = FIRST_ROWS[kind]
    assert imported(lake, content).dicts()[0] == first


def test_two_delimiters_without_a_header(lake):
    assert "--delimiter" in refusal(lake, "A;1,5\nC;2,5\n", "--header", "false")


def test_utf16_of_the_other_byte_order(lake):
    content = "a,b\n1,x\n".encode("utf-16-be")
    assert "utf-16be" in refusal(lake, content, "--encoding", "utf-16")
    assert imported(lake, content, "--encoding", "utf-16be") == [(1, "x")]


def test_a_pattern_that_does_not_fit_is_named(lake):
    for date in ["1/2/2024", "01.02.2024", "01/13/2024"]:
        assert "pattern of --date-format" in refusal(lake, f"d\n{date}\n", "--date-format", "dd/MM/yyyy")
    flags = ("--timestamp-format", "dd/MM/yyyy HH:mm")
    assert "pattern of --timestamp-format" in refusal(lake, "d\n1/2/2024 9:00\n", *flags)
    rows = imported(lake, "d\n1/2/2024\n03/04/2024\n", "--date-format", "d/M/yyyy")
    assert rows.column() == ["2024-02-01", "2024-04-03"]


def test_the_limits_of_a_type_do_not_make_a_fraction_into_thousands(lake):
    lake.sql("CREATE TABLE t (n int, p decimal(9,2)) USING iceberg")
    append = ("--mode", "append")
    assert "'19.995', which does not fit" in refusal(lake, "n,p\n1,19.995\n2,7\n", *append)
    assert "'2.125', which does not fit" in refusal(lake, "n,p\n2.125,1\n1000.0,1\n", *append)
    assert "'19,995', which does not fit" in refusal(lake, "n;p\n1;19,995\n2;0,5\n", *append)
    for content in ["n;p\n1;19,995\n", "n;p\n1;19.995\n", 'n,p\n"2,125",1\n']:
        assert "before the fraction" in refusal(lake, content, *append)
    comma = ("--decimal-separator", ",")
    for content in ['{"p": 19.995}', '{"p": 19.995}\n{"p": "1,5"}']:
        for flags in [(), comma]:
            assert "fit the type" in refusal(lake, content, *append, *flags, name="in.json")
    overwrite = ("--mode", "overwrite")
    assert imported(lake, "n;p\n2.125;1,5\n", *overwrite) == [(2125, 1.5)]
    assert imported(lake, "n;p\n2 125;19.995\n", *overwrite, *comma) == [(2125, 19995)]
    mixed = '{"n": 1, "p": 2.5}\n{"n": 2, "p": "1.000,5"}\n{"n": 3, "p": null}'
    assert imported(lake, mixed, *overwrite, *comma, name="in.json") == [(1, 2.5), (2, 1000.5), (3, None)]


def test_one_column_settles_the_doubt_about_another(lake):
    content = "a;b;c;d\n1,250;1,5;01/02/2024;31/01/2024\n"
    assert imported(lake, content) == [(1.25, 1.5, "2024-02-01", "2024-01-31")]


MANY_ROWS = "id,name,size\n" + "".join(f"{n},x,1\n" for n in range(30_000))
DAMAGED = {
    "a short row": ("id,name,size\n1,a,2\n2,b\n3,c,4\n", "Line: 3"),
    "a short row after spaces": ("id,name,size\n1,a,\n \n2,b\n", "fewer cells than the header: 2 | b"),
    "a long row after spaces": ("id,name,size\n1,a,\n \n2,b,c,d\n", "Line: 4"),
    "a late long row of text": ("a,b\n" + "x,y\n" * 30_000 + "x,y,z\n", "Cannot read"),
    "a long row": ("id,name,size\n1,a,2\n2,b,c,3\n", "Line: 3"),
    "a short first row": ("id,name,size\n1,a\nb,c,d\ne,f,g\n", "Line: 2"),
    "a short header": ("id,name\na,b,c\nd,e,f\n", "Line: 2"),
    "a short row between semicolons": ("id;name;size\n1;a\n2;b;3\n", "Line: 2"),
    "a late long row": (MANY_ROWS + "7,x,y,1\n", "Line: 30002"),
    "longer rows after a gap": ("a,b\nAnn,Oslo\n\nCy,Paris,FR\nDi,Bonn,DE\nEd,Bern,CH\n", "title or rows"),
    "a late second column": ("name,\nAnn,\nCy,x\nDi,y\n", "title or rows"),
    "a long row among lists": ("name;tags\nA;x,y,z\nC;p,q,r;more\nD;s,t,u\n", "Line: 3"),
    "a short row among decimal commas": ("Name;Preis, EUR;Ort\nA;1,5;x\nB;2,5\n", "--delimiter"),
    "late commas in a list of names": ("name\nAnn\nBob\nSmith,John,Jr\nDoe,Jane,Sr\n", "title or rows"),
    "a footer": ("id,name,size\n1,a,2\n1 row selected\n", "Line: 3"),
    "an open quote": ('id,name,size\n1,"a,2\n2,b,3\n', "Line: 2"),
    "an open quote in the last cell": ('id,name,size\n1,a,2\n2,b,"3\n3,c,4\n', "Line: 3"),
    "a late stray byte": (MANY_ROWS.encode() + b"7,\xe9,1\n", "Line 30002"),
    "mixed decimal marks": ("a;b\n1,5;x\n2.5;y\n", "mix decimal commas and points"),
    "gzip cut short": (gzip.compress(MANY_ROWS.encode(), 0)[:-18], "cut short"),
    "nothing": ("", "is empty"),
    "blank lines alone": ("\n\n", "holds no rows"),
}


@pytest.mark.parametrize("kind", DAMAGED)
def test_no_row_is_dropped_or_shifted(lake, kind):
    content, cause = DAMAGED[kind]
    assert cause in refusal(lake, content)


def test_what_only_looks_like_a_number_or_a_comment_stays_text(lake):
    header = "tag,phone,hex,long,exponent,address,answer"
    lines = [
        "#1,+8112345,0x1F,12345678901234567890123,12E3,192.168.100.200,yes",
        "'a',+4412345,0x20,1,7E1,10.100.100.100,no",
    ]
    assert imported(lake, "\n".join([header, *lines])) == [tuple(line.split(",")) for line in lines]


def test_a_type_holds_for_the_last_row_too(lake):
    save(lake, "in.csv", MANY_ROWS + "007,x,1e3\n")
    query = "SELECT id, size, typeof(size) FROM csv.`in.csv` WHERE size > 1"
    assert lake.sql(query) == [("007", 1000, "double")]


def test_a_line_break_in_the_header_and_names_that_repeat_or_are_missing(lake):
    rows = imported(lake, ',"Length\n(km)",a,A,,氏名\r\n0,1,2,3,,x\r\n')
    assert rows.dicts() == [{"_c0": 0, "Length\n(km)": 1, "a2": 2, "A3": 3, "氏名": "x"}]


def test_an_empty_string_in_one_column_is_a_row(lake):
    assert imported(lake, 'n\n1\n""\n\n3\n').column() == [1, None, 3]


def test_nanoseconds_are_kept_as_text_or_refused(lake):
    content = "a,b\n2024-01-31 09:00:00.123456789,2024-01-31 09:00:00.123456000\n"
    assert "does not fit" in refusal(lake, content, "--types", "a timestamp")
    pattern = ("--timestamp-format", "yyyy-MM-dd HH:mm:ss.SSSSSSSSS")
    assert "does not fit" in refusal(lake, content, "--types", "a timestamp", *pattern)
    assert imported(lake, content) == [("2024-01-31 09:00:00.123456789", "2024-01-31T09:00:00.123456Z")]


def test_a_word_for_null(lake):
    path = save(lake, "in.csv", "a,b\n1,2\nNA,NA\n")
    assert "--null" in lake.run("import", path, "--table", "as_text").stderr
    assert imported(lake, path.read_text(), "--null", "NA") == [(1, 2), (None, None)]


def test_a_timestamp_without_a_zone_is_in_the_sessions(lake):
    path = save(lake, "in.csv", "a,b\n2024-01-31 09:00,5 Jan 2024 9:00:01\n2024-01-31T09:00:00.25+01:00,\n")
    lake.run("import", path, "--table", "t", conf={"spark.sql.session.timeZone": "Asia/Tokyo"})
    assert lake.sql("SELECT * FROM t") == [
        ("2024-01-31T00:00:00.000Z", "2024-01-05T00:00:01.000Z"),
        ("2024-01-31T08:00:00.250Z", None),
    ]


def test_modes_and_columns_matched_by_name(lake):
    lake.sql("CREATE TABLE t (id int NOT NULL, zip string, price decimal(9,2), note string) USING iceberg")
    assert "--mode append" in refusal(lake, "id\n1\n")
    append = ("--mode", "append")
    assert imported(lake, "Price;ZIP;id\n1.234,50;10115;1\n", *append) == [(1, "10115", 1234.5, None)]
    assert "did you mean note?" in refusal(lake, "id,noet\n2,red\n", *append)
    assert "colour" in refusal(lake, "id,colour\n2,red\n", *append)
    assert "'1.005'" in refusal(lake, "id,price\n2,0.5\n3,1.005\n", *append)
    assert "'3000000000'" in refusal(lake, "id,zip\n3000000000,1\n", *append)
    assert "NULL" in refusal(lake, "id,zip\n2,1\n,2\n", *append).upper()
    assert imported(lake, "id,note\n9,only\n", "--mode", "overwrite") == [(9, None, None, "only")]


def test_files_of_different_layouts_are_one_commit(lake):
    files = [save(lake, "a.csv", "id,name\n1,a\n"), save(lake, "b.tsv", "name\tid\textra\nb\t2\t0.5\n")]
    lake.run("import", *files, "--table", "new.t", "--types", "id int")
    rows, snapshots = lake.queries(["SELECT *, typeof(id) FROM new.t", "SELECT * FROM new.t.snapshots"])
    assert_same_rows(rows, [(1, "a", None, "int"), (2, "b", 0.5, "int")])
    assert len(snapshots) == 1


def test_a_folder_that_spark_wrote(lake, spark):
    spark.python(
        """
        rows = spark.sql("SELECT id, concat('n', id) AS name, id % 2 AS part FROM range(5)")
        rows.write.partitionBy("part").option("header", True).csv(folder + "/csv")
        rows.write.partitionBy("part").option("compression", "gzip").json(folder + "/json")
        """,
        folder=str(lake.path / "Files"),
    )
    for rows in lake.queries(
        ["SELECT * FROM csv.`Files/csv`", "SELECT id, name, int(part) FROM json.`Files/json`"]
    ):
        assert_same_rows(rows, [(n, f"n{n}", n % 2) for n in range(5)])


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (["missing.csv", "--table", "t"], 1, "missing.csv"),
        (["in.dat", "--table", "t"], 2, "--file-format"),
        (["in.csv", "--table", "my-table"], 2, "back quotes"),
        (["in.csv", "--table", "t", "--encoding", "klingon"], 2, "klingon"),
        (["in.csv", "--table", "t", "--types", "nope int"], 2, "nope"),
        (["in.csv", "--table", "t", "--types", "lenght int"], 2, "did you mean length?"),
        (["in.csv", "--table", "t", "--date-format", "dd/mm/yyyy"], 2, "M is the month"),
        (["in.csv", "--table", "t", "--timestamp-format", "yyyy-mm-dd HH:MM"], 2, "M is the month"),
        (["in.csv", "--table", "t", "--timestamp-format", "dd/MM/yyyy hh:mm"], 2, "AM or PM"),
        (["in.csv", "--table", "t", "--skip-rows", "-1"], 2, "--skip-rows"),
    ],
)
def test_a_wrong_call(lake, arguments, status, cause):
    save(lake, "in.csv", CLEAN)
    save(lake, "in.dat", CLEAN)
    assert cause in lake.run("import", *arguments, status=status).stderr
