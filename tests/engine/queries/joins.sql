-- Kinds and conditions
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
SELECT * FROM emp e1, emp e2 WHERE e1.id = e2.boss AND e2.id = 6
SELECT count(*) FROM emp, emp
SELECT e.* FROM emp e JOIN dept d USING (dept)
SELECT dept, e.dept, d.dept FROM emp e RIGHT JOIN dept d USING (dept) ORDER BY dept, e.dept
SELECT * FROM emp a JOIN emp b USING (dept, id) JOIN dept USING (dept)
SELECT b.* FROM emp a FULL JOIN emp b USING (dept, id)
SELECT * FROM (SELECT * FROM emp JOIN dept USING (dept)) t WHERE t.dept = 10
SELECT t.dept FROM (emp JOIN dept USING (dept)) t
SELECT * FROM emp NATURAL FULL JOIN dept
SELECT * FROM emp NATURAL LEFT JOIN (SELECT 10 AS DEPT, 1 AS x)
SELECT d.dept, count(*) FROM emp LEFT JOIN dept d USING (dept) GROUP BY d.dept
SELECT * FROM emp e, dept d JOIN sales s ON d.title = s.item AND e.id = 1 WHERE n = 5
SELECT count(*) FROM emp e, dept d RIGHT JOIN sales s ON d.title = s.item AND d.dept = 10
SELECT count(*) FROM emp JOIN dept ON true
SELECT count(*) FROM emp FULL JOIN dept ON false
SELECT count(*) FROM emp LEFT JOIN dept ON id = 1
SELECT count(*) FROM emp RIGHT JOIN dept ON id = 1
SELECT count(*) FROM emp FULL JOIN dept ON title = 'ice'
SELECT id FROM emp SEMI JOIN dept ON id > 4
SELECT id FROM emp ANTI JOIN dept ON id > 4
SELECT id FROM emp ANTI JOIN dept ON emp.dept = dept.dept AND id > 1
SELECT id FROM emp ANTI JOIN dept ON emp.dept = dept.dept OR name > title
SELECT id FROM emp ANTI JOIN dept ON emp.dept != dept.dept
SELECT id FROM emp ANTI JOIN dept ON emp.dept <=> dept.dept
SELECT id FROM emp ANTI JOIN dept
SELECT id, title FROM emp FULL JOIN dept ON emp.dept = dept.dept AND id + dept.dept > 11
SELECT id, title FROM emp LEFT JOIN dept ON emp.dept BETWEEN dept.dept - 5 AND dept.dept + 10
SELECT a.id, b.id FROM emp a FULL JOIN emp b ON a.pay < b.pay AND a.hired > b.hired
SELECT id, title FROM emp LEFT JOIN dept ON lower(name) LIKE concat('%', substr(title, 1, 1), '%')
SELECT e.id, n.id FROM emp e JOIN nest n ON array_contains(n.xs, e.id)
SELECT e.id, n.id FROM emp e LEFT JOIN nest n ON exists(n.xs, x -> x = e.id)
SELECT e.id, n.id FROM emp e JOIN nest n ON exists(n.xs, x -> x = e.id) AND e.id <= n.id + 1
SELECT a, b FROM VALUES (1.10) t(a) JOIN VALUES (1.1F), (2F) u(b) ON a = b
SELECT * FROM VALUES (1) t(a) FULL JOIN VALUES ('1'), ('x') u(a) USING (a)
SELECT * FROM (SELECT NULL AS a) JOIN (SELECT NULL AS b) ON a <=> b
SELECT * FROM (SELECT 1 AS a) LEFT JOIN (SELECT 2 AS b WHERE false) ON true
SELECT id, c FROM emp LEFT JOIN (SELECT dept, coalesce(site, 'x') AS c FROM dept) USING (dept) WHERE c IS NULL OR c = 'north'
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
-- A key and more conditions
SELECT id, title FROM emp LEFT JOIN dept ON emp.dept = dept.dept AND (site = 'south' OR pay > 100)
SELECT id, title FROM emp RIGHT JOIN dept ON emp.dept <=> dept.dept AND length(title) > id
SELECT id, title FROM emp RIGHT JOIN dept ON emp.dept <=> dept.dept AND site IS NULL
SELECT id, title FROM emp FULL JOIN dept ON dept.dept = emp.dept AND id > 1 AND site = 'north' AND 1 = 1
SELECT a.id, b.id FROM emp a FULL JOIN emp b ON a.dept = b.dept AND a.pay != b.pay AND NOT a.boss <=> b.boss
SELECT a.id FROM emp a ANTI JOIN emp b ON a.dept = b.dept AND a.pay + b.pay > 170
SELECT a.id FROM emp a SEMI JOIN emp b ON a.dept = b.dept AND (a.id < b.id OR a.pay IS NULL)
SELECT a.id, b.id FROM nest a LEFT JOIN nest b ON a.s = b.s AND (a.m['k'] = b.id OR size(a.xs) > b.id)
SELECT a.id, b.id, c.id FROM emp a LEFT JOIN emp b ON a.dept = b.dept AND a.id + b.id > 2 LEFT JOIN emp c ON c.boss = b.id AND c.id + a.id > 3
SELECT a.id, b.id FROM emp a LEFT JOIN nest b ON a.id = b.id AND a.id + b.id IN (2, 4, 11, 12, 13, 14, 15)
SELECT a.id, b.x FROM emp a LEFT JOIN (SELECT id, explode(xs) AS x FROM nest) b ON a.id = b.id AND a.id + b.x > 2
WITH b AS (SELECT id, (SELECT max(id) FROM emp WHERE boss = e.id) AS m FROM emp e) SELECT a.id, b.m FROM b a LEFT JOIN b ON a.m = b.id AND a.id + b.m > 6
SELECT id FROM emp o WHERE EXISTS (SELECT 1 FROM emp a LEFT JOIN emp b ON a.dept = b.dept AND a.id + b.id > 6 WHERE a.boss = o.id AND b.id IS NULL)
SELECT o.id, n FROM emp o, LATERAL (SELECT count(b.id) AS n FROM emp a LEFT JOIN emp b ON a.dept = b.dept AND a.id + b.id > 6 WHERE a.boss = o.id)
SELECT a.id, b.id FROM emp a LEFT JOIN emp b ON a.dept = b.dept AND a.id + b.id > (SELECT min(id) + 2 FROM emp)
