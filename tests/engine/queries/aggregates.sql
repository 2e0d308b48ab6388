-- Keys
SELECT string(z), n FROM (SELECT -CAST('0' AS float) AS z, count(*) AS n FROM emp GROUP BY ALL)
SELECT dept, count(*), count(pay), sum(pay), min(name) FROM emp GROUP BY dept
SELECT count(*), sum(id), max(name) FROM emp WHERE false
SELECT count(*) FROM (SELECT count(*) FROM emp WHERE false GROUP BY 'a')
SELECT dept + 1, (dept + 1) * 2, count(*) FROM emp GROUP BY dept + 1
SELECT emp.DEPT + sum(dept) AS v FROM emp GROUP BY dept
SELECT year(hired), count(*) FROM emp GROUP BY 1
SELECT id % 2 AS odd, count(*) FROM emp GROUP BY odd
SELECT id % 2 AS id, count(*) FROM emp GROUP BY id
SELECT 2 AS two, round(avg(pay), 2) AS p FROM emp GROUP BY two
SELECT dept, id > 2 AS late, 'x' AS c, sum(pay) + 1 AS p FROM emp GROUP BY ALL
SELECT count(*) FROM emp GROUP BY ALL
SELECT s.x, count(*) FROM nest GROUP BY s
SELECT nest.s.x, count(*) FROM nest GROUP BY s.x
SELECT * FROM dept GROUP BY dept, title, site
SELECT dept FROM emp GROUP BY dept, dept
SELECT CASE WHEN pay > 100 THEN 'high' ELSE 'low' END AS band, count(DISTINCT dept), count(DISTINCT dept, boss) FROM emp GROUP BY CASE WHEN pay > 100 THEN 'high' ELSE 'low' END
SELECT avg(DISTINCT pay), sum(DISTINCT pay), avg(pay) FILTER (WHERE id > 1), count(*) FILTER (WHERE pay > 999) FROM emp
SELECT percentile_cont(0.25) WITHIN GROUP (ORDER BY id), percentile_disc(0.25) WITHIN GROUP (ORDER BY id DESC) FROM emp
SELECT count(*) FROM (SELECT rand() AS r FROM range(9) GROUP BY r)
SELECT dept, count(*) FROM emp GROUP BY dept ORDER BY count(*) DESC, dept LIMIT 2
SELECT dept AS d FROM emp GROUP BY d HAVING d > 10 ORDER BY d
SELECT substr(name, 1, 1) AS n FROM emp GROUP BY substring(name, 1, 1)
SELECT CAST(hired AS DATE) AS d FROM emp GROUP BY hired
SELECT year(hired) = 2020 AS y, year(hired) + 1 AS z FROM emp GROUP BY year(hired)
SELECT double(id) > 2 AS y, bigint(id) = 3 AS z FROM emp GROUP BY double(id), bigint(id)
SELECT month(timestamp(hired)) AS m, hour(timestamp(hired)) AS h FROM emp GROUP BY timestamp(hired)
SELECT id + 1 AS a, a + 1 AS b, count(*) FROM emp GROUP BY id + 1
SELECT id % 2 AS a, a + 1 AS b, count(*) FROM emp GROUP BY a
SELECT date_format(hired, 'yyyy') AS y, count(*) FROM emp GROUP BY date_format(hired, 'yyyy') ORDER BY date_format(hired, 'yyyy') DESC
SELECT current_date() IS NOT NULL AS a, count(*) FROM emp GROUP BY current_date()
SELECT CAST(hired AS STRING) AS d, CAST(hired AS STRING) = '2020-01-15' AS e FROM emp GROUP BY CAST(hired AS STRING)
SELECT CAST(id AS BIGINT) IN (1, 2) AS a FROM emp GROUP BY CAST(id AS BIGINT)
SELECT name || 'x' || 'y' AS a, id > 1 AND id < 4 AND true AS b FROM emp GROUP BY name || 'x', id > 1 AND id < 4
SELECT xs[0] AS a, m['k'] AS b, m.k + 1 AS c, ss.p AS d, count(*) FROM nest GROUP BY xs[0], m['k'], ss.p
SELECT struct(dept, boss) AS k, count(*) FROM emp GROUP BY struct(dept, boss)
SELECT dept, count(*) AS n FROM emp GROUP BY 1 HAVING count(*) = n ORDER BY 2 DESC, 1
SELECT dept, max(pay) AS pay FROM emp GROUP BY dept HAVING max(pay) > 80 ORDER BY pay
SELECT dept, sum(id) AS id FROM emp GROUP BY dept HAVING sum(id) > 5
SELECT dept, count(*) AS id FROM emp GROUP BY dept HAVING max(id) > 4
SELECT -id AS id, rank() OVER (ORDER BY id) AS r FROM emp ORDER BY id + 0
SELECT dept + 1 AS dept FROM emp GROUP BY dept + 1 ORDER BY -(dept + 1)
SELECT -dept AS dept FROM emp GROUP BY -dept ORDER BY -dept
SELECT -dept AS dept FROM emp GROUP BY dept HAVING dept < 0
SELECT -dept AS dept FROM emp GROUP BY 1 HAVING dept < 0
SELECT -dept AS dept, count(*) FROM emp GROUP BY ROLLUP (dept) HAVING dept < 0
SELECT dept, max(struct(hired, name)).name AS n, min(struct(pay, id)) AS m FROM emp GROUP BY dept
SELECT dept, transform(array_sort(collect_list(struct(hired, name))), e -> e.name) AS n FROM emp GROUP BY dept
SELECT dept, map_from_entries(collect_list(struct(id, name))) AS n FROM emp GROUP BY dept
SELECT sum(aggregate(xs, 0, (a, x) -> a + coalesce(x, id))) AS v, max(size(filter(xs, x -> x > id))) AS w FROM nest
SELECT dept, transform(array(1, 2), x -> x + dept) AS v FROM emp GROUP BY dept
-- HAVING and ORDER BY
SELECT dept FROM emp GROUP BY dept HAVING count(*) > 1 AND max(pay) > 100
SELECT dept, sum(pay) AS total FROM emp GROUP BY dept HAVING total > 100
SELECT dept, sum(pay) AS pay FROM emp GROUP BY dept HAVING pay > 100 AND min(pay) < 100
SELECT sum(id) AS dept FROM emp GROUP BY dept HAVING dept > 10
SELECT id + 10 AS id FROM emp GROUP BY id + 10 HAVING id + 10 > 14
SELECT count(*) FROM emp GROUP BY year(hired) HAVING year(hired) > 2020
SELECT 1 FROM emp HAVING count(*) > 1
SELECT 1 FROM emp HAVING true
SELECT dept FROM emp GROUP BY dept ORDER BY sum(pay) DESC, dept
SELECT count(*) AS n FROM emp GROUP BY dept ORDER BY n, dept DESC
SELECT count(*) FROM emp GROUP BY year(hired) ORDER BY year(hired)
SELECT dept, count(*) FROM emp GROUP BY dept ORDER BY `count(1)`, 1
-- Grouping sets
SELECT year, item, sum(n), grouping(item), grouping_id() FROM sales GROUP BY ROLLUP (year, item)
SELECT year, quarter, count(quarter), grouping_id(year, quarter) FROM sales GROUP BY CUBE (year, quarter)
SELECT year, sum(year), grouping__id FROM sales GROUP BY year WITH ROLLUP
SELECT year, item, sum(n) FROM sales GROUP BY GROUPING SETS ((year), (item), (item), ())
SELECT year, item, quarter, sum(n), grouping_id() FROM sales GROUP BY year, ROLLUP (item), CUBE (quarter)
SELECT year + 1 AS y, grouping(year + 1) FROM sales GROUP BY ROLLUP (year + 1)
SELECT year, count(*) FROM sales GROUP BY ROLLUP (year) HAVING grouping(year) = 1 OR year > 2023 ORDER BY grouping(year)
SELECT a, b, count(*) FROM (SELECT year AS a, year AS b FROM sales) GROUP BY CUBE (a, b)
SELECT count(*) FROM (SELECT count(*) FROM sales WHERE false GROUP BY ROLLUP (year))
SELECT * FROM (SELECT year, item, sum(n) FROM sales GROUP BY ROLLUP (1, 2)) WHERE item IS NULL
SELECT 'x' AS c, count(*) FROM emp GROUP BY ROLLUP (c)
SELECT count(*), 1 + 1 FROM emp GROUP BY 1 + 1
SELECT count(*) FROM emp GROUP BY NULL
SELECT count(*) FROM emp WHERE false GROUP BY GROUPING SETS (())
SELECT count(*) FROM emp GROUP BY GROUPING SETS ((), ())
SELECT dept, boss, count(*) FROM emp GROUP BY dept, boss GROUPING SETS ((dept))
SELECT dept, grouping(boss) AS g, grouping_id() AS i FROM emp GROUP BY boss, dept GROUPING SETS ((dept), (dept, boss))
SELECT dept, boss, count(DISTINCT pay), sum(DISTINCT id) FROM emp GROUP BY CUBE (dept, boss)
SELECT dept, dept + 1 AS d, max(dept) FROM emp GROUP BY ROLLUP (dept, dept + 1)
SELECT coalesce(string(dept), 'all') AS d, count(*) FROM emp GROUP BY ROLLUP (dept) HAVING d <> '10' ORDER BY d, 2
SELECT * FROM (SELECT dept, count(*) FROM emp WHERE dept = 10 GROUP BY ROLLUP (dept)) WHERE dept = 10 OR dept IS NULL
SELECT year, item, sum(n) AS s, grouping(year) + grouping(item) AS level, rank() OVER (PARTITION BY grouping(year) + grouping(item), CASE WHEN grouping(item) = 0 THEN year END ORDER BY sum(n) DESC) AS r FROM sales GROUP BY ROLLUP (year, item) ORDER BY level DESC, CASE WHEN level = 0 THEN year END, r
SELECT year, item, count(*) FROM sales GROUP BY ROLLUP ((year, item), quarter)
-- The order of the input
SELECT dept, collect_list(name) FROM (SELECT * FROM emp ORDER BY hired DESC) GROUP BY ROLLUP (dept)
SELECT last(name, true), first(pay), any_value(id), concat_ws(',', collect_list(name)) FROM (SELECT * FROM emp ORDER BY pay, id DESC) WHERE id > 0
SELECT collect_list(x) FROM (SELECT explode(array(id, -id)) AS x FROM (SELECT id FROM emp ORDER BY id DESC))
SELECT collect_list(id) FROM (SELECT id FROM emp ORDER BY id DESC LIMIT 3)
WITH a AS (SELECT * FROM emp ORDER BY id DESC) SELECT dept, collect_list(id) FROM a GROUP BY dept
SELECT * FROM (SELECT dept, name FROM emp ORDER BY id DESC) PIVOT (collect_list(name) FOR dept IN (10, 20))
SELECT DISTINCT dept FROM (SELECT * FROM emp ORDER BY id DESC) ORDER BY dept LIMIT 2 OFFSET 1
-- Windows of time
SELECT window.start, window.end, count(*) FROM emp GROUP BY window(hired, '365 days') ORDER BY start
SELECT dept, window(timestamp(hired), '2 days', '18 hours', '-1 hour'), count(*) FROM emp GROUP BY dept, window(timestamp(hired), '2 days', '18 hours', '-1 hour')
SELECT *, window(t, '1 hour 30 minutes') AS w FROM VALUES (TIMESTAMP_NTZ '1969-12-31 23:10:00'), (NULL) v(t)
SELECT window(t, '1 week').start AS s, window(t, '1 week').end FROM VALUES ('2024-05-05 10:00:00') v(t)
SELECT window(t, '1.5 seconds') AS s FROM VALUES ('2024-05-05 10:00:01') v(t)
SELECT 1 AS one, dept, count(1), round(sum(pay), 2) FROM emp GROUP BY ROLLUP(dept, one)
-- The operations that a function is composed of are no expressions of the query, so a key does not stand for one.
SELECT id, pmod(id, 3L), abs(id) FROM range(-4, 2) GROUP BY ROLLUP(id, id % 3L, id < 0L)
SELECT a, size(a), aggregate(a, 0, (x, y) -> x + y) FROM VALUES (array(1, 2)), (NULL) AS t(a) GROUP BY ROLLUP(a, array_size(a), a IS NOT NULL)
-- Operands that commute, and maps as keys
SELECT abs(1 + dept * id), 5 < id, count(*) FROM emp GROUP BY abs(id * dept + 1), id > 5 HAVING abs(1 + id * dept) > 11
SELECT m, count(*), grouping(m) FROM (SELECT m FROM nest WHERE id < 4 UNION ALL SELECT map('l', 2, 'k', 1)) GROUP BY ROLLUP (m)
