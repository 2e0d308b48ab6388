-- Names and stars
SELECT * FROM emp
SELECT ID, e.Name, E.pay AS `the pay` FROM emp e
SELECT emp.*, 1 FROM emp WHERE emp.id < 3
SELECT id, id, * FROM emp WHERE id = 1
SELECT id FROM (SELECT id, * FROM emp)
SELECT b, a FROM (SELECT id, name FROM emp) t(a, b)
SELECT x.a FROM dept x(a, b, c)
SELECT `a.b`, t.`two words`, `氏名` FROM VALUES (1, 2, 3) t(`a.b`, `two words`, `氏名`)
SELECT s.x, nest.s.`in`.y, S.IN, ss.p, ss[0].q, m.k, m['l'], xs[1], s['x'] FROM nest
SELECT s.*, nest.s.in.* FROM nest
SELECT s.s FROM (SELECT named_struct('s', 1) AS s) s
SELECT struct(*), array(t.*), struct(a + 1, b AS c, t.a) AS s FROM VALUES (1, 2) t(a, b)
SELECT current_date, user FROM VALUES (1, 2) t(current_date, user)
SELECT current_date = current_date() AS same
FROM emp SELECT name WHERE id = 2
TABLE dept
SELECT c0, c1 + c0 AS c0 FROM VALUES (1, 2) t(c1, c0)
SELECT t.* FROM (SELECT id, name FROM emp) t WHERE t.id = 1
SELECT * FROM (SELECT 1 AS a, 2 AS a)
SELECT * FROM (SELECT * FROM emp e JOIN dept d ON e.dept = d.dept) WHERE id = 1
SELECT id FROM (SELECT e.id, e.id FROM emp e)
SELECT id, id FROM emp ORDER BY id
SELECT id, id AS id FROM emp ORDER BY id
SELECT e.id, b.id FROM emp e JOIN emp b ON e.boss = b.id ORDER BY e.id DESC
SELECT e.dept FROM emp e JOIN dept d ON e.dept = d.dept ORDER BY dept
SELECT e.dept, count(*) FROM emp e JOIN dept d ON e.dept = d.dept GROUP BY e.dept HAVING dept > 10 ORDER BY dept
SELECT id FROM emp emp WHERE emp.id = 1
SELECT dept.dept FROM dept WHERE dept = 10
SELECT `emp`.`id` FROM `emp`
SELECT id AS name, -id AS name FROM emp ORDER BY name
SELECT max(s) AS s FROM nest HAVING s.x > 0
-- Automatic names
SELECT 1, -1, 1L, 1.50, 1e3, 1.5F, 'a', NULL, true, X'ab', DATE '2020-01-02', TIMESTAMP '2020-01-02 03:04:05'
SELECT id + 1, -id, +id, ~id, id div 2, id % 2, id / 2, id & 1, name || '!', id <=> boss, id != 1, id == 1 FROM emp
SELECT id BETWEEN 1 AND 2, id IN (1, 2), id NOT IN (1, NULL), name LIKE 'A%', name RLIKE 'd', name ILIKE 'a%', name IS NULL, NOT id > 1 OR id < 4 AND true FROM emp
SELECT CAST(id AS STRING), CAST(id + 1 AS DECIMAL(5, 1)), TRY_CAST(name AS INT), string(dept), CAST(array(id) AS ARRAY<BIGINT>) FROM emp
SELECT CASE dept WHEN 10 THEN 'a' WHEN 20 THEN 'b' END, CASE WHEN id > 2 THEN 1 ELSE 2.5 END, if(id > 1, 1, 0), coalesce(pay, 0), nullif(id, 1) FROM emp
SELECT UPPER(name), substr(name, 2), round(pay), trim(name), trim(LEADING 'A' FROM name), split(name, 'd'), lpad(name, 5), replace(name, 'd'), sqrt(id), ceil(pay), abs(id) FROM emp
SELECT hired + 1, hired - 1, hired + INTERVAL 1 DAY, hired + INTERVAL 1 MONTH, extract(year FROM hired), year(hired) FROM emp
SELECT count(*), count(DISTINCT dept), sum(pay), avg(id), max(name), sum(id) FILTER (WHERE id > 2), count(1, name) FROM emp
SELECT (SELECT 1), EXISTS (SELECT 1), id IN (SELECT 1), (SELECT max(title) FROM dept WHERE dept.dept = id) FROM emp
SELECT transform(xs, x -> x + id), s.x + 1 FROM nest
SELECT string(s.x), CAST(s.x AS STRING), CAST(xs AS ARRAY<BIGINT>), int(id + 1), CAST(s AS STRUCT<a: BIGINT, b: STRUCT<c: STRING>>), date('2020-01-01'), CAST(nest.id AS INT), CAST(CAST(id AS INT) AS STRING) FROM nest
SELECT pow(id, 2), power(id, 2), ln(2), log(2), log(2, 8), exp(0), floor(pay), ceiling(pay), sign(id), mod(id, 2), pmod(id, 2), greatest(id, 2), round(pay, 1), floor(pay, 1) FROM emp
SELECT to_date('2020-01-01'), date_add(hired, 1), datediff(hired, hired), date_format(hired, 'yyyy'), date_trunc('month', hired), trunc(hired, 'MM'), add_months(hired, 1), dayofweek(hired), to_timestamp('2020-01-01'), unix_timestamp(hired), last_day(hired), date_part('year', hired), timestampadd(DAY, 1, hired), timestampdiff(DAY, hired, hired), hired - INTERVAL 1 YEAR, hired - INTERVAL 2 DAYS, hired + INTERVAL 2 HOURS FROM emp
SELECT min(id), mean(id), stddev(id), variance(id), approx_count_distinct(id), percentile(id, 0.5), median(id), percentile_approx(id, 0.5), max_by(name, id), count_if(id > 1), bool_or(id > 1), any(id > 1), every(id > 1), sum(DISTINCT id), count(DISTINCT id, name), array_agg(1), any_value(1), first(1, true), first_value(1), last(1) IGNORE NULLS FROM emp
SELECT 1.0, 1.0D, 1e-7, 100000000000, 1Y, 1S, 1BD, 'a''b', 'a\'b', "x", -1.5, - 1, -(-1), TIMESTAMP_NTZ '2020-01-01 00:00:00', 1 + -1, DATE '2020-01-01' + INTERVAL '1-2' YEAR TO MONTH
SELECT first(id) OVER (ORDER BY id), last(id) OVER (PARTITION BY id), lag(id, 2) OVER (ORDER BY id), lead(id, 1, 0) OVER (ORDER BY id), nth_value(id, 2) OVER (ORDER BY id), sum(id) OVER (ORDER BY id RANGE BETWEEN 1 PRECEDING AND UNBOUNDED FOLLOWING), row_number() OVER (PARTITION BY dept, boss ORDER BY id DESC NULLS FIRST) + 1, count(*) OVER () FROM emp
SELECT system.bucket(4, id) AS b, system.truncate(2, name) AS t, system.years(hired) AS y FROM emp
-- Aliases of earlier items
SELECT id + 1 AS a, a * 2 AS b, a + b AS c, c + 1 FROM emp
SELECT 100 AS id, id + 1 AS next FROM emp
SELECT r = copy AS same FROM (SELECT rand() AS r, r AS copy FROM range(20))
SELECT named_struct('a', id) AS s, s.a + 1 AS b FROM emp
SELECT dept, sum(pay) AS total, total * 2 AS twice FROM emp GROUP BY dept
SELECT row_number() OVER (ORDER BY id) AS n, n + 1 AS m FROM emp
-- Lambdas
SELECT transform(xs, x -> transform(xs, y -> x * y + id)) AS v FROM nest
SELECT transform(xs, id -> id + 1) AS a, filter(ss, s -> s.p > 1) AS b, transform(xs, (x, i) -> transform(array(x), x -> x + i)) AS c FROM nest
SELECT transform(array(1, 2), x -> x + sum(id)) AS v FROM emp
SELECT transform(xs, x -> x + 1) AS v, count(*) FROM nest GROUP BY transform(xs, x -> x + 1)
SELECT transform((SELECT array(max(id)) FROM emp), x -> x + 1) AS v
-- DISTINCT, ORDER BY and LIMIT
SELECT DISTINCT dept, pay > 50 FROM emp
SELECT DISTINCT s, xs FROM nest
SELECT DISTINCT count(*) FROM emp GROUP BY dept
SELECT DISTINCT emp.dept AS d FROM emp ORDER BY d + 1 DESC
SELECT DISTINCT e.dept FROM emp e ORDER BY e.dept
SELECT name FROM emp ORDER BY name
SELECT name FROM emp ORDER BY name DESC
SELECT name FROM emp ORDER BY pay NULLS LAST, hired DESC NULLS FIRST
SELECT name, id FROM emp ORDER BY 2 DESC
SELECT id, name FROM emp ORDER BY 'a', 1 + 1, 1.0, NULL, id
SELECT -id AS id FROM emp ORDER BY id
SELECT -id AS id FROM emp ORDER BY emp.id
SELECT -id AS id FROM emp ORDER BY id % 4, dept
SELECT dept, name FROM emp ORDER BY ALL DESC
SELECT id FROM nest ORDER BY s, id
SELECT id FROM nest ORDER BY xs DESC, id
SELECT s AS t FROM nest ORDER BY t.x, id
SELECT v FROM VALUES (double('NaN')), (1D), (NULL), (double('-inf')), (double('inf')) t(v) ORDER BY v
SELECT v FROM VALUES ('b'), ('B'), ('é'), (''), ('氷') t(v) ORDER BY v
SELECT id FROM emp ORDER BY id LIMIT 2 OFFSET 3
SELECT id FROM emp ORDER BY id OFFSET 4
SELECT id FROM emp ORDER BY id DESC LIMIT 1 + 1
SELECT id FROM emp ORDER BY id LIMIT ALL
SELECT count(*) FROM (SELECT id FROM emp LIMIT 0)
SELECT id * 2 AS v FROM (SELECT id FROM emp ORDER BY id DESC LIMIT 4) WHERE id > 3
SELECT * FROM (SELECT id FROM emp ORDER BY id LIMIT 4) ORDER BY id DESC LIMIT 2
(SELECT id FROM emp ORDER BY id LIMIT 3) ORDER BY id DESC
SELECT id FROM emp DISTRIBUTE BY dept
SELECT count(*) FROM emp GROUP BY dept ORDER BY ALL
SELECT DISTINCT dept FROM emp ORDER BY 1 DESC NULLS FIRST
(SELECT name FROM emp) ORDER BY id DESC
(SELECT name FROM emp e WHERE id > 1) ORDER BY e.name
SELECT id + 1 FROM emp UNION SELECT 0 ORDER BY `(id + 1)`
SELECT name FROM emp SORT BY name
SELECT name FROM emp CLUSTER BY name
SELECT /*+ BROADCAST(d), REPARTITION(3) */ id FROM emp e JOIN dept d ON e.dept = d.dept
SELECT count(*) FROM emp TABLESAMPLE (3 ROWS)
SELECT count(*) FROM emp TABLESAMPLE (100 PERCENT)
SELECT first(id), last(id), collect_list(id) FROM (SELECT id FROM emp ORDER BY id DESC)
SELECT dept, first(id), collect_list(id) FROM (SELECT * FROM emp ORDER BY id DESC) GROUP BY dept
SELECT count(*), count(name, pay), count(emp.id) FROM emp
SELECT count(DISTINCT *) FROM emp
SELECT collect_set(1), count(DISTINCT 1), sum(1), count(NULL), max(NULL), sum(NULL), avg(NULL) FROM emp
SELECT id FROM emp ORDER BY id LIMIT CAST('2' AS INT)
SELECT IDENTIFIER('id') FROM IDENTIFIER('emp')
SELECT 1 WHERE 1 = 1 GROUP BY 1 HAVING true ORDER BY 1 LIMIT 1
SELECT count(*)
SELECT count(*) FROM emp GROUP BY window(timestamp(hired), '365 days')
SELECT window.start, window.end, count(*) FROM emp GROUP BY window(timestamp(hired), '365 days')
SELECT current_user(), current_user, user(), version()
SELECT array_sort(array(id, 1)), mask(name), from_json('{"a":1}', 'a int'), from_json('{}', 'map<string,int>'), to_csv(struct(id), map('sep', ';')) FROM emp
