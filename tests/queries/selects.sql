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
-- Set operations and VALUES
SELECT dept FROM emp UNION SELECT dept FROM dept
SELECT dept FROM emp UNION ALL SELECT dept FROM dept ORDER BY 1 DESC LIMIT 5
SELECT dept FROM emp INTERSECT SELECT dept FROM dept
SELECT dept FROM emp INTERSECT ALL SELECT dept FROM emp WHERE id > 1
SELECT dept FROM emp EXCEPT SELECT dept FROM dept
SELECT dept FROM emp EXCEPT ALL SELECT dept FROM dept
SELECT 1 AS a UNION ALL SELECT 2.5 UNION ALL SELECT 'x' UNION ALL SELECT NULL
SELECT 1 AS a UNION SELECT 1 UNION ALL SELECT 1 INTERSECT SELECT 1
SELECT hired FROM emp UNION SELECT TIMESTAMP '2020-01-15 00:00:00'
SELECT array(1) AS a, named_struct('x', 1) AS s UNION ALL SELECT array(2.5), named_struct('x', 2L)
SELECT m FROM nest UNION ALL SELECT map('z', 1L)
(SELECT id FROM emp ORDER BY id LIMIT 1) UNION ALL (SELECT id FROM emp ORDER BY id DESC LIMIT 1)
VALUES (1, 'a', NULL), (2.5, NULL, NULL), (3L, 'c', NULL)
VALUES 3, 1, 2 ORDER BY col1 DESC
SELECT * FROM VALUES (1 AS a, array()), (2, array(1 + 1))
SELECT * FROM range(3)
SELECT r.id FROM range(10, 0, -4, 2) r
SELECT count(*), max(n) FROM range(5, 5) t(n)
-- WITH
WITH a AS (SELECT id FROM emp), b(n) AS (SELECT id + 1 FROM a) SELECT * FROM a JOIN b ON id = n
WITH emp AS (SELECT id + 10 AS id FROM emp) SELECT max(emp.id) FROM emp
WITH a AS (SELECT 1 AS v) SELECT * FROM (WITH a AS (SELECT v + 1 AS v FROM a) SELECT * FROM a), a
WITH a AS (SELECT dept, sum(pay) AS p FROM emp GROUP BY 1) SELECT * FROM a WHERE p = (SELECT max(p) FROM a)
WITH a AS (SELECT id, rand() AS r FROM range(9)) SELECT count(*) FROM a x JOIN a y USING (id, r)
WITH unused AS (SELECT 1) SELECT name FROM emp ORDER BY id DESC
WITH dept AS (SELECT 1 AS v) SELECT v FROM dept UNION ALL SELECT v FROM DEPT
SELECT id, (WITH a AS (SELECT dept AS d FROM dept) SELECT count(*) FROM a WHERE d = emp.dept) AS n FROM emp
