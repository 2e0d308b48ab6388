-- In each clause
SELECT id, pay - (SELECT avg(pay) FROM emp) AS d FROM emp
SELECT id FROM emp e WHERE pay >= (SELECT max(pay) FROM emp WHERE dept = e.dept)
SELECT title, (SELECT count(*) FROM emp WHERE emp.dept = d.dept) AS n FROM dept d
SELECT (SELECT id FROM emp WHERE false) AS v
SELECT title FROM dept d WHERE EXISTS (SELECT * FROM emp WHERE emp.dept = d.dept AND pay > 100)
SELECT title FROM dept d WHERE NOT EXISTS (SELECT 1 FROM emp WHERE emp.dept = d.dept) OR site = 'south'
SELECT id FROM emp WHERE dept IN (SELECT dept FROM dept)
SELECT count(*) FROM emp WHERE dept NOT IN (SELECT dept FROM dept)
SELECT id FROM emp WHERE dept NOT IN (SELECT dept FROM dept WHERE dept > 0)
SELECT id FROM emp WHERE dept NOT IN (SELECT dept FROM dept WHERE false)
SELECT id FROM emp WHERE NOT (dept IN (SELECT dept FROM dept WHERE dept > 10) OR id = 1)
SELECT id, dept IN (SELECT dept FROM dept) AS a, dept NOT IN (SELECT dept FROM dept) AS b FROM emp
SELECT id FROM emp WHERE (dept, boss) IN (SELECT dept, 1 FROM dept)
SELECT id FROM emp WHERE (dept, boss) NOT IN (SELECT dept, 1 FROM dept)
SELECT id FROM emp WHERE id IN (SELECT '1' UNION SELECT '2.0')
SELECT id FROM emp e WHERE id IN (SELECT boss FROM emp WHERE dept = e.dept)
SELECT id FROM emp WHERE id IN (SELECT boss FROM emp WHERE dept IN (SELECT dept FROM dept WHERE site = 'south'))
SELECT id FROM nest WHERE EXISTS (SELECT 1 FROM emp WHERE emp.id = s.x)
SELECT e.id FROM emp e JOIN dept d ON e.dept = d.dept AND e.pay > (SELECT min(pay) + 40 FROM emp)
SELECT dept FROM emp e GROUP BY dept HAVING EXISTS (SELECT 1 FROM dept d WHERE d.dept = e.dept)
SELECT dept FROM emp e GROUP BY dept HAVING EXISTS (SELECT 1 FROM dept d WHERE d.dept = max(e.id) * 10)
SELECT dept, (SELECT max(title) FROM dept d WHERE d.dept = e.dept) AS t FROM emp e GROUP BY dept, t
SELECT sum((SELECT max(id) FROM emp) - id) AS v FROM emp
SELECT nvl2((SELECT max(id) FROM emp), 1, 2) AS a, (SELECT max(id) FROM emp) % 4 AS b, 7 / (SELECT max(id) FROM emp) AS c
SELECT * FROM emp WHERE (dept, pay) IN (SELECT dept, max(pay) FROM emp GROUP BY dept)
SELECT id FROM emp a WHERE pay NOT IN (SELECT max(pay) FROM emp b WHERE b.boss = a.id)
SELECT id FROM emp a WHERE EXISTS (SELECT 1 FROM emp b WHERE b.boss = a.id AND b.pay > (SELECT avg(pay) FROM emp c WHERE c.dept = b.dept) - 30)
SELECT id FROM emp a WHERE EXISTS (SELECT 1 FROM emp b JOIN (SELECT count(*) AS n FROM emp WHERE false) ON n = 0 WHERE b.boss = a.id)
SELECT id, (SELECT min(name) FROM emp b WHERE b.boss = a.id AND a.pay > 100) AS v FROM emp a
SELECT id, (SELECT sum(pay) FROM emp b WHERE b.hired <= a.hired) AS running FROM emp a ORDER BY running DESC, id
SELECT (SELECT name FROM emp ORDER BY pay DESC LIMIT 1) AS top, (SELECT count(*) FROM dept) AS n
SELECT coalesce((SELECT max(id) FROM emp WHERE false), 0) AS v, if(EXISTS (SELECT 1 FROM emp), 'y', 'n') AS w
SELECT dept FROM emp GROUP BY dept HAVING max(pay) IN (SELECT pay FROM emp WHERE id < 3) AND count(*) > (SELECT 1)
SELECT dept, sum(id) IN (SELECT id FROM emp) AS v FROM emp GROUP BY dept
SELECT dept, (dept, max(id)) IN (SELECT dept, id FROM emp WHERE id < 3) AS v FROM emp GROUP BY dept
SELECT w, (SELECT 1) AS v FROM sales s GROUP BY w HAVING EXISTS (SELECT 1 FROM sales WHERE w = s.w + 1)
SELECT CASE WHEN pay > (SELECT avg(pay) FROM emp) THEN 'a' END AS b, count(*) FROM emp GROUP BY CASE WHEN pay > (SELECT avg(pay) FROM emp) THEN 'a' END
SELECT sum((SELECT max(id) FROM emp WHERE id < 3)) AS a, sum((SELECT max(id) FROM emp WHERE id < 4)) AS b, sum((SELECT max(dept) FROM dept)) AS c, sum((SELECT max(dept) FROM emp)) AS d FROM emp
-- Correlation, and NULL in IN
SELECT id, (SELECT count(*) + 1 FROM emp b WHERE b.boss = a.id) AS n FROM emp a
SELECT id, (SELECT coalesce(sum(pay), 0) FROM emp b WHERE b.boss = a.id) AS n FROM emp a
SELECT id, (SELECT count(*) FROM emp b WHERE b.boss = a.id GROUP BY b.boss) AS n FROM emp a
SELECT id, (SELECT count(*) FROM emp b WHERE b.boss = a.id HAVING count(*) < 2) AS n FROM emp a
SELECT id, (SELECT collect_list(1) FROM emp b WHERE b.boss = a.id) AS n FROM emp a
SELECT id, (SELECT count_if(pay > 0) FROM emp b WHERE b.boss = a.id) AS n, (SELECT count(DISTINCT pay) FROM emp b WHERE b.boss = a.id) AS m FROM emp a
SELECT id, (SELECT avg(pay) FROM emp b WHERE b.id < a.id) AS n FROM emp a
SELECT id, (SELECT first(title) FROM dept d WHERE d.dept <=> a.dept) AS n FROM emp a
SELECT id, (SELECT a.id + 1) AS n FROM emp a
SELECT id FROM emp a WHERE 0 = (SELECT count(*) FROM emp b WHERE b.boss = a.id)
SELECT id FROM emp a WHERE EXISTS (SELECT count(*) FROM emp b WHERE b.boss = a.id)
SELECT id FROM emp a WHERE NOT EXISTS (SELECT max(id) FROM emp b WHERE b.boss = a.id)
SELECT id FROM emp a WHERE 0 IN (SELECT count(*) FROM emp b WHERE b.boss = a.id)
SELECT id FROM emp a WHERE EXISTS (SELECT 1 FROM emp b WHERE b.boss = a.id GROUP BY b.dept HAVING count(*) > 0)
SELECT id FROM emp a WHERE EXISTS (SELECT 1 FROM emp b WHERE b.boss = a.id HAVING count(*) < 2)
SELECT id FROM emp a WHERE EXISTS (SELECT 1 FROM emp b WHERE b.dept = a.dept AND b.id <> a.id)
SELECT id FROM emp a WHERE NOT EXISTS (SELECT 1 FROM emp b WHERE b.dept = a.dept AND b.pay <> a.pay)
SELECT id FROM emp a WHERE EXISTS (SELECT 1 FROM emp b WHERE b.dept = a.dept OR b.boss = a.boss + 1)
SELECT id FROM emp a WHERE boss NOT IN (SELECT boss FROM emp b WHERE b.dept = a.dept AND b.id <> a.id)
SELECT id FROM emp a WHERE (boss, pay) NOT IN (SELECT boss, pay FROM emp b WHERE b.dept = a.dept AND b.id <> a.id)
SELECT id FROM emp a WHERE (boss, dept) IN (SELECT id, dept FROM emp b WHERE b.id < a.id)
SELECT id, (dept, boss) IN (SELECT dept, 1 FROM dept) AS a, (dept, boss) NOT IN (SELECT dept, 1 FROM dept) AS b FROM emp
SELECT id FROM emp WHERE dept NOT IN (SELECT dept FROM dept) OR id = 1
SELECT id FROM emp WHERE (dept IN (SELECT dept FROM dept)) IS NULL
SELECT id FROM emp WHERE (dept IN (SELECT dept FROM dept)) = false
SELECT id, CASE WHEN dept IN (SELECT dept FROM dept) THEN 1 WHEN dept NOT IN (SELECT dept FROM dept) THEN 2 ELSE 3 END AS v FROM emp
SELECT id, NOT (dept IN (SELECT dept FROM dept) OR id = 1) AS v, NOT (dept IN (SELECT dept FROM dept) AND id > 1) AS w FROM emp
SELECT NULL IN (SELECT 1 WHERE false) AS a, NULL NOT IN (SELECT 1 WHERE false) AS b, NULL IN (SELECT 1) AS c
SELECT id FROM emp WHERE NULL NOT IN (SELECT 1 WHERE false)
SELECT id FROM emp WHERE id IN (SELECT id FROM emp ORDER BY id DESC LIMIT 2)
SELECT id FROM emp WHERE id IN ((SELECT min(id) FROM emp), (SELECT max(id) FROM emp))
SELECT id FROM emp WHERE pay BETWEEN (SELECT min(pay) FROM emp) + 1 AND (SELECT avg(pay) FROM emp)
SELECT id FROM emp WHERE (SELECT max(id) FROM emp) BETWEEN id AND id + 1
SELECT CASE (SELECT max(id) FROM emp) WHEN 5 THEN 'a' WHEN 6 THEN 'b' END AS v
SELECT id FROM emp ORDER BY (SELECT 1), id
SELECT e.id, d.title FROM emp e LEFT JOIN dept d ON e.dept = d.dept AND e.id IN (SELECT boss FROM emp)
SELECT e.id, d.title FROM emp e LEFT JOIN dept d ON e.dept = d.dept AND d.dept IN (SELECT dept FROM emp WHERE id > 2)
SELECT e.id, d.title FROM emp e LEFT JOIN dept d ON e.dept + d.dept > (SELECT max(dept) FROM emp)
SELECT e.id, d.title FROM emp e FULL JOIN dept d ON e.dept = d.dept AND d.dept = (SELECT min(dept) FROM emp)
SELECT e.id FROM emp e ANTI JOIN dept d ON e.dept = d.dept AND e.id + d.dept > (SELECT 20)
SELECT id FROM emp a WHERE EXISTS (SELECT 1 FROM emp b LEFT JOIN dept d ON b.dept = d.dept WHERE b.boss = a.id AND d.title IS NULL)
SELECT id FROM emp a WHERE EXISTS (SELECT 1 FROM emp b WHERE b.boss = a.id AND EXISTS (SELECT 1 FROM dept d WHERE d.dept = b.dept))
SELECT id, (SELECT max(v) FROM (SELECT id AS v FROM emp WHERE boss = a.id UNION ALL SELECT 0)) AS v FROM emp a
SELECT id, (SELECT count(*) FROM nest LATERAL VIEW explode(xs) AS x WHERE x = a.id) AS v FROM emp a
SELECT id, (SELECT sum(x) FROM explode(xs) t(x)) AS v FROM nest
SELECT id, x FROM nest, LATERAL (SELECT explode(xs) AS x)
SELECT title, n FROM dept d LEFT JOIN LATERAL (SELECT count(*) AS n FROM emp WHERE emp.dept = d.dept) ON n < 2
SELECT title, n FROM dept d LEFT JOIN LATERAL (SELECT 1 AS n FROM emp WHERE emp.dept = d.dept)
SELECT dept, sum(pay) / (SELECT sum(pay) FROM emp) AS share FROM emp GROUP BY dept HAVING sum(pay) > (SELECT avg(pay) FROM emp)
SELECT count(*) FROM emp GROUP BY id IN (SELECT boss FROM emp)
SELECT id IN (SELECT boss FROM emp) AS b, count(*) FROM emp GROUP BY id IN (SELECT boss FROM emp)
SELECT pay > (SELECT avg(pay) FROM emp) AS b, count(*) FROM emp GROUP BY pay > (SELECT avg(pay) FROM emp)
SELECT sum(CASE WHEN id IN (SELECT boss FROM emp) THEN 1 ELSE 0 END) AS v, avg(pay / (SELECT max(id) FROM emp)) AS w FROM emp
SELECT id, sum(id * (SELECT max(id) FROM emp)) OVER (ORDER BY id) AS v FROM emp
SELECT explode((SELECT sort_array(collect_list(id)) FROM emp))
SELECT * FROM explode(sequence(1, (SELECT max(id) FROM emp)))
SELECT id, filter(xs, x -> x > (SELECT min(id) FROM emp)) AS v FROM nest
SELECT array_contains((SELECT collect_set(boss) FROM emp), id) AS v FROM emp
-- With lambdas
SELECT id, (SELECT max(id) FROM emp WHERE exists(n.xs, x -> x = emp.id)) AS v FROM nest n
SELECT id FROM nest n WHERE EXISTS (SELECT 1 FROM emp WHERE exists(n.xs, x -> x = emp.id))
SELECT id FROM emp e WHERE EXISTS (SELECT 1 FROM nest WHERE exists(xs, x -> x = e.id))
SELECT id, x FROM nest, LATERAL (SELECT transform(xs, v -> v + id) AS x)
SELECT a.id, b.id FROM nest a LEFT JOIN emp b ON a.id = b.id AND exists(a.xs, x -> x = b.id)
SELECT a.id, b.id FROM emp a LEFT JOIN nest b ON a.id = b.id AND forall(b.xs, x -> x >= a.id)
SELECT a.id, b.id FROM emp a, emp b WHERE (a.dept, b.boss) NOT IN (SELECT dept, boss FROM emp WHERE id IN (2, 4, 6))
SELECT a.id, b.id FROM emp a, emp b WHERE (a.dept, b.boss) NOT IN (SELECT dept, boss FROM emp WHERE id IN (1, 5))
SELECT id FROM emp WHERE (dept, boss) NOT IN (SELECT dept, boss FROM emp WHERE id < 0)
SELECT id FROM emp WHERE id = 1 OR (dept, name, boss) NOT IN (SELECT dept, title, 1 FROM dept WHERE dept > 10)
SELECT count(DISTINCT r) FROM (SELECT (SELECT uuid()) AS r FROM emp)
SELECT count(DISTINCT r) FROM (SELECT (SELECT uuid() FROM dept WHERE dept = 10) AS r FROM emp)
-- IN in the condition of a join, where only some parts are filters
SELECT e.id, title FROM emp e LEFT JOIN dept d ON e.dept = d.dept AND e.id NOT IN (SELECT boss FROM emp)
SELECT e.id, title FROM emp e JOIN dept d ON e.dept = d.dept AND e.id NOT IN (SELECT boss FROM emp)
-- Outer columns where the engine cannot bind them
SELECT e.id, t.* FROM emp e, LATERAL (SELECT title, s.id FROM emp s RIGHT JOIN dept d ON s.dept = d.dept AND s.boss = e.id) t
SELECT id, (SELECT count(*) FROM (SELECT * FROM emp WHERE id < e.id) a ANTI JOIN dept USING (dept)) AS n FROM emp e
