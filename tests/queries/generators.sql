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
