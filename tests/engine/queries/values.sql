-- NaN and -0.0
SELECT v, count(*) FROM VALUES (0D), (-0D), (double('NaN')), (double('NaN')), (NULL) t(v) GROUP BY v
SELECT string(v), count(*) FROM VALUES (-0D), (-0D), (1D) t(v) GROUP BY v
SELECT string(v) FROM (SELECT DISTINCT v FROM VALUES (-0D), (0D), (1D) t(v))
SELECT string(v) FROM (SELECT -0F AS v UNION SELECT 0F)
SELECT string(v) FROM (SELECT DISTINCT array(v) AS v FROM VALUES (-0D), (0D), (1D) t(v))
SELECT string(v) FROM (SELECT v FROM VALUES (-0D), (1D) t(v) INTERSECT SELECT 0D)
SELECT string(v) FROM (SELECT v FROM VALUES (-0D), (1D) t(v) EXCEPT SELECT 1D)
SELECT string(v), i FROM VALUES (-0D, 1), (0D, 2), (-0D, 3), (-1D, 4) t(v, i) ORDER BY v, i
SELECT string(v) FROM (SELECT v FROM VALUES (-0D), (1D) t(v) ORDER BY v)
SELECT string(v) FROM (SELECT v FROM VALUES (-0D), (1D) t(v) ORDER BY v LIMIT 1)
SELECT string(v), row_number() OVER (ORDER BY v) AS n FROM VALUES (-0D), (1D) t(v)
SELECT string(v), count(*) OVER (PARTITION BY v) AS n FROM VALUES (-0D), (0D), (double('NaN')), (double('NaN')) t(v)
SELECT string(a), string(b) FROM VALUES (0D), (double('NaN')), (NULL) t(a) JOIN VALUES (-0D), (double('NaN')), (NULL) u(b) ON a = b
SELECT string(a) FROM VALUES (0D), (-0D), (1D) t(a) WHERE a = 0
SELECT string(a), string(b) FROM VALUES (-0D, 0D), (1D, 2D) t(a, b) WHERE a = b AND b = 0D
SELECT count(DISTINCT v), string(min(v)), max(v) FROM VALUES (-0D), (double('NaN')), (double('NaN')), (1D) t(v)
SELECT a FROM VALUES (1D), (double('NaN')), (double('inf')) t(a) WHERE a > 5
SELECT a, b FROM VALUES (1D), (double('NaN')) t(a) JOIN VALUES (2D), (double('NaN')) u(b) ON a < b
SELECT a FROM VALUES (1D), (double('NaN')), (0D) t(a) WHERE a IN (SELECT b FROM VALUES (-0D), (double('NaN')) u(b))
SELECT v, count(*) OVER (ORDER BY v RANGE BETWEEN 1 PRECEDING AND 1 FOLLOWING) AS n FROM VALUES (1D), (2D), (double('NaN')), (double('inf')), (NULL), (double('NaN')) t(v)
-- Comparing arrays and structs
SELECT id, rank() OVER (ORDER BY xs) AS a, rank() OVER (ORDER BY s DESC) AS b, count(*) OVER (PARTITION BY s) AS c FROM nest
SELECT v FROM VALUES (array(1, NULL)), (array(1, 0)), (array(1)), (array(NULL)), (array()), (NULL) t(v) ORDER BY v
SELECT v FROM VALUES (array(1, NULL)), (array(1, 0)), (array(1)), (array(NULL)), (array()), (NULL) t(v) ORDER BY v DESC NULLS FIRST LIMIT 4
SELECT a = b, a <=> b, a < b, a != b, a IN (b) FROM VALUES (array(1, NULL), array(1, NULL)), (array(NULL), array(1)), (NULL, array(1)) t(a, b)
SELECT a = b, a <=> b, a < b, a != b, a IN (b) FROM VALUES (struct(1, int(NULL)), struct(1, int(NULL))), (struct(NULL, 1), struct(1, 1)), (NULL, struct(1, 1)) t(a, b)
SELECT id FROM emp WHERE (dept, boss) IN ((10, 1), (20, 3))
SELECT id FROM emp WHERE (dept, boss) NOT IN ((10, 1), (20, 3))
SELECT a.id, b.id FROM emp a JOIN emp b ON (a.dept, a.boss) = (b.dept, b.boss)
SELECT a.id, b.id FROM nest a LEFT JOIN nest b ON a.xs <=> b.xs
SELECT a.id, b.id FROM nest a JOIN nest b ON a.s < b.s
SELECT a.id, b.id FROM nest a FULL JOIN nest b ON a.s != b.s
SELECT id FROM nest WHERE s IN (SELECT s FROM nest)
SELECT id FROM nest WHERE s NOT IN (SELECT s FROM nest WHERE id = 2)
SELECT id FROM nest WHERE xs IN (SELECT xs FROM nest)
SELECT id FROM nest WHERE xs NOT IN (SELECT xs FROM nest WHERE id = 4)
SELECT id FROM emp WHERE struct(dept, boss) IN (SELECT 10, 1)
SELECT s, xs FROM nest INTERSECT SELECT s, xs FROM nest
SELECT s FROM nest EXCEPT ALL SELECT s FROM nest WHERE id = 2
SELECT s, count(*) FROM nest GROUP BY ROLLUP (s)
SELECT min(xs), max(s), count(DISTINCT xs), count(DISTINCT s) FROM nest
SELECT id, (SELECT count(*) FROM nest b WHERE b.xs = a.xs) AS n FROM nest a
SELECT id, (SELECT max(m['k']) FROM nest b WHERE b.id = a.id) AS n, m FROM nest a
SELECT id FROM nest a WHERE EXISTS (SELECT 1 FROM emp WHERE emp.id = a.m['k'])
SELECT id, (SELECT m FROM nest WHERE id = 1) AS m FROM emp
-- Filters that reach the scan
SELECT id FROM nest WHERE s.x = 1 OR s IS NULL
SELECT id FROM nest WHERE s.`in` IS NULL
SELECT id FROM nest WHERE s.`in`.y <=> NULL
SELECT id FROM nest WHERE s = named_struct('x', 1, 'in', named_struct('y', 'a'))
SELECT id FROM nest WHERE s = named_struct('x', int(NULL), 'in', CAST(NULL AS STRUCT<y: STRING>))
SELECT id FROM nest WHERE xs = array(NULL, 5) OR xs IN (array(1), array(1, 2, 2))
SELECT id FROM nest WHERE xs != array(NULL, 5)
SELECT id FROM nest WHERE xs = array(NULL, 5)
SELECT id FROM nest WHERE xs > array(0)
SELECT id FROM nest WHERE xs[1] = 5 AND m['k'] IS NULL
SELECT id FROM nest WHERE exists(ss, e -> e.p = 2)
SELECT id FROM nest WHERE s.x > 0 AND s.x < id + 1
SELECT s.x, s FROM nest ORDER BY s.x DESC, id LIMIT 2
SELECT id, explode(xs) AS x, s.x FROM nest WHERE s.x IS NOT NULL
SELECT a.id, e.id FROM nest a JOIN emp e ON a.s.x = e.id
SELECT count(*) FROM emp WHERE pay > 80.001 AND pay < 1e3
SELECT count(*) FROM emp WHERE pay = 80 OR pay = '45.25' OR pay > 99999999
SELECT count(*) FROM emp WHERE id > 2.5 AND id < '6' AND id <> 3000000000
SELECT count(*) FROM emp WHERE hired >= '2021' AND hired < '2021-03-02 00:00:01'
SELECT count(*) FROM emp WHERE name > 'B' AND name NOT LIKE 'C%' AND name IN ('Bo', 'Cy', NULL)
SELECT count(*) FROM emp WHERE id BETWEEN 4 AND 2 OR dept NOT BETWEEN NULL AND 15
SELECT count(*) FROM emp WHERE id = 1 AND id = 2
SELECT count(*) FROM emp a JOIN emp b ON a.id < b.id WHERE a.id > 3 AND b.id <= 5
SELECT count(*) FROM emp a, emp b WHERE a.id = b.boss AND a.id >= b.id
SELECT count(*) FROM emp a, emp b, emp c WHERE a.dept = b.dept AND b.dept <=> c.dept AND a.boss <=> c.boss
SELECT count(*), count(1), min(id), max(id) FROM emp WHERE name IS NULL
-- What is not computed raises no error
SELECT id, CASE WHEN id > 100 THEN raise_error('x') ELSE id END AS v FROM emp
SELECT id, if(id > 100, 2147483647 + 1, 0) AS v FROM emp
SELECT id, coalesce(id, int(raise_error('x'))) AS v FROM emp
SELECT CASE WHEN id < 2 THEN id + 2147483646 END AS a, CASE WHEN id < 2 THEN id + 2147483646 ELSE 0 END AS b FROM emp
SELECT id < 2 AND id + 2147483646 > 0 AS v FROM emp
SELECT id > 1 OR id + 2147483646 > 0 AS v FROM emp
SELECT id FROM emp WHERE id < 2 AND id * 2147483646 > 0
SELECT sum(CASE WHEN id < 2 THEN id * 2147483646 END) AS a, max(CASE WHEN id < 2 THEN id * 2147483646 ELSE 1 END) AS b FROM emp
SELECT sum(id * 2147483646) FILTER (WHERE id < 2) AS a FROM emp
SELECT CASE WHEN id > 100 THEN element_at(array(1), 0) END AS a, CASE WHEN id > 100 THEN map(NULL, 1) END AS b FROM emp
SELECT CASE WHEN false THEN map(1, 1, 1, 2) END AS a
SELECT CASE WHEN id > 100 THEN regexp_extract('a', '(', 1) END AS a FROM emp
SELECT raise_error('x') FROM emp WHERE false
SELECT i, CASE WHEN i <> 0 THEN element_at(array(5, 6), i) END AS v FROM VALUES (0), (1) t(i)
SELECT CASE WHEN i <> 0 AND element_at(array(5, 6), i) = 5 THEN 1 END AS v FROM VALUES (0), (1) t(i)
