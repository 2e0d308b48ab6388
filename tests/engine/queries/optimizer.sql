-- Shapes that DuckDB's optimizer rewrites, some of them wrongly
SELECT sum(DISTINCT dept + 1) AS a, sum(id + 1) FILTER (WHERE id > 4) AS b FROM emp
SELECT id, dept = boss * 10 OR (dept IS NULL AND boss * 10 IS NULL) AS same FROM emp
SELECT id FROM emp WHERE NOT (dept = boss OR (dept IS NULL AND boss IS NULL))
SELECT * FROM (SELECT dept, row_number() OVER (PARTITION BY dept ORDER BY int(NULL) DESC) AS n FROM emp) WHERE n <= 7
SELECT * FROM (SELECT id, row_number() OVER (ORDER BY nullif(id, 1) DESC) AS n FROM range(3)) WHERE n <= 3
SELECT count(*) FROM (SELECT name, row_number() OVER (ORDER BY id DESC) AS n FROM emp WHERE name = 'none') WHERE n = 1
SELECT count(*) FROM emp LEFT JOIN (SELECT dept, explode(array(1, 2, 3)) FROM (SELECT DISTINCT dept FROM emp)) USING (dept)
SELECT count(DISTINCT n = total) FROM (SELECT n, count(*) OVER () AS total FROM (SELECT count(*) OVER (PARTITION BY g) AS n FROM (SELECT id div 9999 AS g FROM range(999) WHERE rand() < 0.5))) WHERE n = total
WITH p AS (SELECT a.id AS x, b.id AS y FROM emp a JOIN emp b ON a.id < b.id) SELECT x, y FROM p WHERE x = 1 UNION ALL SELECT y, x FROM p WHERE x = 1
SELECT count(*) FROM emp a LEFT JOIN emp b ON a.id = b.boss WHERE a.pay <=> b.pay
SELECT id, EXISTS (SELECT 1 FROM emp b WHERE b.dept = a.dept AND b.pay <> a.pay) AS v FROM emp a
SELECT id, EXISTS (SELECT 1 FROM emp b WHERE b.dept = a.dept AND b.pay IS DISTINCT FROM a.pay) AS v FROM emp a
SELECT id FROM emp a WHERE EXISTS (SELECT 1 FROM emp b WHERE b.dept <> a.dept AND b.id < a.id)
SELECT id FROM emp a WHERE EXISTS (SELECT 1 FROM emp b WHERE b.dept = a.dept AND b.boss * 10 = a.dept AND a.id > 0)
SELECT id, (SELECT approx_count_distinct(pay) FROM emp b WHERE b.boss = a.id) AS n, (SELECT regr_count(id, pay) FROM emp b WHERE b.boss = a.id) AS m, (SELECT size(collect_set(id)) FROM emp b WHERE b.boss = a.id) AS s, (SELECT concat_ws(',', max(name), 'x') FROM emp b WHERE b.boss = a.id) AS t FROM emp a
SELECT id, (SELECT max(id) IN (1, 2) OR true FROM emp b WHERE b.boss = a.id) AS n, (SELECT count(*) > 0 FROM emp b WHERE b.boss = a.id) AS m, (SELECT sum(id) / count(*) FROM emp b WHERE b.boss = a.id) AS o FROM emp a
SELECT id, dept * 2 = 21 AS a, dept * 2 <> 21 AS b, dept * 2 <=> 21 AS c, dept * 2 > 21 AS d, dept * -1 < -10 AS e, dept * 0 AS f, dept + 2147483600 <=> -2147483648 AS g, 5 - dept >= -5 AS h FROM emp
SELECT id, CAST(pay AS INT) = 120 AS a, CAST(pay AS DECIMAL(4, 0)) = 121 AS b, double(id) = 1.5 AS c, bigint(dept) <=> 3000000000 AS d, bigint(dept) IN (10, 3000000000) AS e, float(pay) > 80.001 AS f, string(id) = '01' AS g, string(id) > '10' AS h, boolean(id) = true AS i, int(id > 1) = 2 AS j FROM emp
SELECT id FROM emp WHERE date(timestamp(hired) + INTERVAL 5 HOURS) = DATE '2021-03-01'
SELECT id, timestamp(hired) > TIMESTAMP '2021-03-01 05:00:00' AS a, hired = TIMESTAMP '2021-03-01 05:00:00' AS b, hired < TIMESTAMP_NTZ '2021-03-01 05:00:00' AS c, hired IN (TIMESTAMP_NTZ '2021-03-01 05:00:00', TIMESTAMP_NTZ '2021-03-02 00:00:00') AS d FROM emp
SELECT id, trunc(hired, 'MM') = DATE '2021-03-02' AS a, trunc(hired, 'MM') <=> DATE '2021-03-02' AS b, date_trunc('year', hired) > TIMESTAMP '2020-06-01' AS c, trunc(hired, 'YYYY') <= DATE '2021-01-01' AS d, trunc(hired, 'MM') <> DATE '2021-03-01' AS e, NOT trunc(hired, 'MM') <=> DATE '2021-03-01' AS f FROM emp
SELECT id, (dept = 10 AND boss = 1) OR (dept = 10 AND pay > 100) AS a, dept = 10 OR (dept = 10 AND boss = 1) AS b, NOT ((dept = 10 AND boss = 1) OR (dept = 20 AND boss = 3)) AS c, dept = dept AS d, name LIKE '%' AS e, contains(name, '') AS f FROM emp
SELECT id FROM emp WHERE dept = dept
SELECT id, dept IN (10, 11, 12, 13, 14, 15, 16, NULL) AS a, dept NOT IN (10, 11, 12, 13, 14, 15, 16) AS b, CASE WHEN id > 1 THEN boss IN (1, 2, 7, 8, 9, 10) END AS c, transform(array(id, NULL), x -> x IN (1, 2, 7, 8, 9, 10, 11)) AS d FROM emp
SELECT id FROM emp ORDER BY id IN (2, 4, 7, 8, 9, 10, 11), id
SELECT count(*) FILTER (WHERE id IN (2, 4, 7, 8, 9, 10, 11)), max(id IN (2, 4, 7, 8, 9, 10, 11)) FROM emp
SELECT id, title FROM emp FULL JOIN dept ON emp.dept = dept.dept AND id IN (2, 4, 7, 8, 9, 10, 11)
SELECT id, title FROM emp, dept WHERE (emp.dept = dept.dept AND site = 'north' AND pay > 100) OR (emp.dept = dept.dept AND site = 'south' AND name = 'Cy')
SELECT id, title FROM emp FULL JOIN dept ON emp.dept = dept.dept WHERE (id > 1 AND title IS NULL AND pay < 100) OR (id > 1 AND site = 'south' AND pay IS NULL)
SELECT a.id, b.name FROM emp a LEFT JOIN (SELECT * FROM emp WHERE name = 'Ada') b ON a.boss = b.id WHERE b.name IS NULL OR a.name = 'Bo'
SELECT title, name, count(name) FROM (SELECT * FROM dept WHERE site = 'north') d LEFT JOIN (SELECT * FROM emp WHERE name > 'A') e USING (dept) GROUP BY ROLLUP (title, name) HAVING name IS NULL
SELECT title, (SELECT max(name) FROM emp e WHERE name < 'D' AND e.dept = d.dept) IS NULL AS v FROM dept d
-- Random values are drawn once for each row
SELECT count(*) FROM (SELECT rand() AS r FROM range(99) GROUP BY r HAVING r > 0.5) WHERE r <= 0.5
SELECT count(*) FROM (SELECT DISTINCT rand() AS r FROM range(99)) WHERE r > 0.5 AND r + 0 <= 0.5
SELECT count(*) FROM (SELECT rand() AS r FROM range(99) UNION ALL SELECT 1) WHERE r > 0.5 AND r + 0 <= 0.5
SELECT count(*) BETWEEN 4000 AND 6000 AS v FROM (SELECT * FROM range(100) a, range(100) b) WHERE rand() < 0.5
SELECT count(*) FROM (SELECT rand() AS r FROM range(100)) WHERE r < 0.5 AND r >= 0.5
SELECT count(*) FROM (SELECT rand() AS r FROM range(100)) WHERE r / r <> 1
SELECT count(DISTINCT r) FROM (SELECT rand() AS r FROM range(5)) CROSS JOIN range(7)
SELECT count(DISTINCT r) FROM (SELECT rand() AS r, explode(array(1, 2, 3)) FROM range(5))
SELECT count(*) FROM (SELECT * FROM emp ORDER BY rand() LIMIT 3)
SELECT count(DISTINCT v) FROM (SELECT monotonically_increasing_id() AS v FROM emp)
-- A composed function computes a random operand once, however often it reads it.
SELECT count(*) FROM range(2000) WHERE abs(int(rand() * 200) - 100) < 0 OR pmod(int(rand() * 200) - 100, 7) NOT BETWEEN 0 AND 6
-- Calls of one kernel that differ only in their types stay apart, also in a plan that is copied.
WITH t AS (SELECT try_cast(s AS tinyint) AS a, try_cast(s AS int) AS b, upper(s) AS c FROM VALUES ('7'), ('300'), ('x') AS v(s)) SELECT * FROM t WHERE a IS NULL UNION ALL SELECT * FROM t WHERE b > 0 LIMIT 10
-- A try_ function gives each row its own value, also where only some rows reach it.
SELECT id, CASE WHEN id % 2 = 1 THEN try_add(DATE '2020-01-01', int(id)) END AS d FROM range(8)
SELECT id FROM range(8) WHERE id % 2 = 1 AND try_add(DATE '2020-01-01', int(id)) > DATE '2020-01-05'
SELECT transform(array(1, 2147483647), n -> try_add(INTERVAL 1 MONTH, make_ym_interval(0, n)) IS NULL) AS v, try_add(DATE '2020-01-01', (SELECT 1)) AS d
