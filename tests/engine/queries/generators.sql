-- Generators
SELECT id, explode(xs) FROM nest
SELECT id, explode_outer(xs) AS x FROM nest
SELECT explode(m), id FROM nest
SELECT id, posexplode(xs) AS (p, x) FROM nest ORDER BY id, p DESC
SELECT id, posexplode_outer(m) FROM nest
SELECT id, inline(ss) FROM nest
SELECT id, inline_outer(ss) FROM nest
SELECT stack(2, 1, 'a', 2)
SELECT json_tuple('{"a": 1, "b": "x"}', 'a', 'b', 'c')
SELECT explode(array(1, 2)) AS a, explode(array('x', 'y')) AS b
SELECT DISTINCT explode(xs) FROM nest
SELECT dept, explode(collect_list(id)) FROM emp GROUP BY dept
SELECT explode(xs) AS x, count(*) OVER () AS n FROM nest
SELECT explode(array(array(1, 2), array())) AS xs
SELECT * FROM (SELECT id, explode(ss) AS e FROM nest) WHERE e.p = 2
SELECT id, t.x FROM nest LATERAL VIEW explode(xs) t AS x WHERE x > 1
SELECT id, t.* FROM nest LATERAL VIEW OUTER explode(m) t
SELECT id, p, x, q FROM nest LATERAL VIEW posexplode(xs) AS p, x LATERAL VIEW OUTER explode(ss.q) u AS q
SELECT x, count(*) FROM nest LATERAL VIEW explode(xs) AS x GROUP BY x
SELECT * FROM explode(array(1, NULL))
SELECT t.b FROM inline(array(struct(1, 'a'))) t(a, b)
SELECT * FROM explode_outer(array())
SELECT id, t.col FROM nest, LATERAL explode(xs) t
SELECT id, x FROM nest JOIN LATERAL explode(xs) t(x) ON x > id
SELECT id, x FROM nest LEFT JOIN LATERAL explode(xs) t(x) ON x > 1
SELECT id, x FROM nest LATERAL VIEW OUTER posexplode(xs) t AS p, x WHERE p IS NULL OR p = 0
SELECT id, k, v FROM nest LATERAL VIEW explode(m) t AS k, v ORDER BY k, id
SELECT * FROM emp LATERAL VIEW explode(split(name, '')) t AS c WHERE id = 1
SELECT e.id, x, d.title FROM emp e JOIN dept d USING (dept) LATERAL VIEW explode(array(id, boss)) t AS x
SELECT id, a, b FROM emp LATERAL VIEW stack(2, 'id', id, 'boss', boss) t AS a, b
SELECT id, a FROM emp LATERAL VIEW json_tuple(concat('{"a":', id, '}'), 'a') t AS a
SELECT explode(sequence(DATE '2020-01-30', DATE '2020-02-02')) AS d
SELECT explode(xs) AS x FROM nest ORDER BY x DESC LIMIT 2
SELECT explode(xs) AS x, count(*) FROM nest GROUP BY xs
SELECT explode(xs), * FROM nest WHERE id = 1
SELECT explode(array(NULL))
SELECT explode(transform(xs, x -> x + id)) FROM nest
SELECT count(*) FROM (SELECT explode(xs) FROM nest)
SELECT id, t.* FROM nest, LATERAL posexplode_outer(xs) t
SELECT id, c FROM emp, LATERAL (VALUES (1), (2)) t(c) WHERE id = 1
SELECT * FROM json_tuple('{"a": 1}', 'a')
SELECT * FROM stack(2, 1, 2, 3)
SELECT * FROM explode(map(1, 2)) t(a, b)
-- PIVOT and UNPIVOT
SELECT * FROM (SELECT year, quarter, n FROM sales) PIVOT (sum(n) FOR quarter IN ('q1', 'q2' AS second, NULL))
SELECT * FROM (SELECT item, year, n, w FROM sales) PIVOT (sum(n) AS total, count(w), max(w) + 1 FOR year IN (2023, 2024, 2025))
SELECT * FROM (SELECT year, quarter, item FROM sales) PIVOT (count(*) AS n, max(item) AS top FOR quarter IN ('q1', 'q3'))
SELECT * FROM (SELECT year, item, n FROM sales) PIVOT (sum(n) FOR (year, item) IN ((2023, 'ice') AS a, (2024, 'ice')))
SELECT year, q1 FROM (SELECT year, quarter FROM sales) PIVOT (count(*) FOR quarter IN ('q1')) WHERE q1 > 1
SELECT * FROM sales UNPIVOT (v FOR measure IN (n, w AS weight))
SELECT u.measure, u.v FROM sales UNPIVOT INCLUDE NULLS (v FOR measure IN (n, w)) AS u
SELECT * FROM sales UNPIVOT ((a, b) FOR pair IN ((n, quarter), (w, item) AS other))
SELECT * FROM sales PIVOT (sum(n) FOR quarter IN ('q1', 'q2')) ORDER BY year, item, w
SELECT * FROM (SELECT quarter, n FROM sales) PIVOT (avg(n) AS a, count(*) AS c FOR quarter IN ('q1' AS x, 'q9' AS y))
SELECT * FROM (SELECT year, quarter, n FROM sales) PIVOT (sort_array(collect_list(n)) FOR quarter IN ('q1', 'q2'))
SELECT * FROM (SELECT year, quarter, item FROM sales WHERE item = 'ice') PIVOT (first(item) FOR quarter IN ('q1', 'q2'))
SELECT * FROM (SELECT year, quarter, n FROM sales) PIVOT (coalesce(sum(n), 0) FOR quarter IN ('q1', 'q2'))
SELECT * FROM (SELECT year, item, n FROM sales) PIVOT (count(DISTINCT n) FOR year IN ('2023', 2024.0))
SELECT * FROM (SELECT dept, hired, pay FROM emp) PIVOT (sum(pay) FOR hired IN (DATE '2020-01-15', '2021-03-01'))
SELECT * FROM (SELECT dept, id > 2 AS b, pay FROM emp) PIVOT (avg(pay) FOR b IN (true, false))
SELECT * FROM (SELECT year, quarter, n FROM sales WHERE false) PIVOT (sum(n) FOR quarter IN ('q1'))
SELECT * FROM (SELECT quarter, n FROM sales WHERE false) PIVOT (count(n) FOR quarter IN ('q1'))
SELECT * FROM (SELECT year, quarter, n FROM sales) PIVOT (sum(n) FOR quarter IN ('q1', 'q2')) UNPIVOT (n FOR q IN (q1, q2))
SELECT * FROM (SELECT * FROM (SELECT year, quarter, n FROM sales) PIVOT (sum(n) FOR quarter IN ('q1', 'q2'))) UNPIVOT (n FOR q IN (Q1, q2))
SELECT * FROM (SELECT g, double(k) AS k, n FROM (VALUES (1, 'NaN', 2), (1, '1.5', 3), (1, NULL, 4), (2, 'NaN', 5), (2, '-0.0', 6)) AS t(g, k, n)) PIVOT (count(n) FOR k IN ('NaN', 1.5, 0, NULL))
SELECT * FROM (SELECT g, float(k) AS k, n FROM (VALUES (1, 'NaN', 2), (1, '1.5', 3), (1, NULL, 4), (2, 'NaN', 5), (2, '-0.0', 6)) AS t(g, k, n)) PIVOT (sum(n) FOR k IN ('NaN', 1.5, 0, NULL))
SELECT * FROM (SELECT g, double(k) AS k, n FROM (VALUES (1, 'NaN', 2), (1, '1.5', 3), (1, NULL, 4), (2, 'NaN', 5), (2, '-0.0', 6)) AS t(g, k, n)) PIVOT (count(n) AS c, max(string(n)) AS m FOR k IN ('NaN', 1.5, 0, NULL))
SELECT * FROM sales s UNPIVOT (v FOR k IN (s.n AS `the n`))
