SELECT * FROM emp JOIN dept ON emp.dept = dept.dept
SELECT name, title FROM emp LEFT JOIN dept ON emp.dept = dept.dept AND site = 'north'
SELECT name, title FROM emp RIGHT JOIN dept ON emp.dept <=> dept.dept
SELECT name, title FROM emp FULL JOIN dept ON emp.dept < dept.dept OR name = title
SELECT id, title FROM emp, dept WHERE id < 3
SELECT id, title FROM emp CROSS JOIN dept ON id * 10 = dept.dept
SELECT count(*) FROM emp LEFT JOIN dept
SELECT e.name, b.name, c.name FROM emp e JOIN emp b ON e.boss = b.id LEFT JOIN emp c ON b.boss = c.id
SELECT e.id, d.title FROM emp e LEFT JOIN (dept d JOIN emp b ON b.dept = d.dept) ON e.boss = b.id
SELECT id, one FROM emp LEFT JOIN (SELECT 1 AS one) ON id = 1
SELECT id, v FROM emp JOIN VALUES ('1'), ('2.0') t(v) ON id = v
SELECT * FROM emp LEFT SEMI JOIN dept ON emp.dept = dept.dept
SELECT * FROM emp ANTI JOIN dept ON emp.dept = dept.dept
SELECT id FROM emp ANTI JOIN dept ON emp.dept < dept.dept
SELECT a.id, b.id FROM nest a JOIN nest b ON a.s = b.s
SELECT a.id, b.id FROM nest a JOIN nest b ON a.xs = b.xs
-- USING and NATURAL
SELECT * FROM emp JOIN dept USING (dept)
SELECT * FROM emp RIGHT JOIN dept USING (DEPT)
SELECT *, emp.dept, d.dept FROM emp FULL JOIN dept d USING (dept)
SELECT d.*, e.* FROM emp e LEFT JOIN dept d USING (dept)
SELECT * FROM emp SEMI JOIN dept USING (dept)
SELECT * FROM emp NATURAL JOIN dept
SELECT count(*) FROM emp NATURAL JOIN sales
SELECT dept, count(*) FROM emp FULL JOIN dept USING (dept) FULL JOIN VALUES (50) t(dept) USING (dept) GROUP BY dept
SELECT id FROM emp LEFT JOIN dept d USING (dept) WHERE d.dept IS NULL ORDER BY d.dept, id
-- LATERAL
SELECT id, twice FROM emp, LATERAL (SELECT id * 2 AS twice)
SELECT title, n FROM dept d, LATERAL (SELECT count(*) AS n FROM emp WHERE emp.dept = d.dept)
SELECT title, name FROM dept d LEFT JOIN LATERAL (SELECT name, id FROM emp WHERE emp.dept = d.dept) ON id % 2 = 0 OR site = 'south'
SELECT title, t FROM dept d LEFT JOIN LATERAL (SELECT title AS t FROM emp WHERE emp.dept = d.dept)
-- Subqueries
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
