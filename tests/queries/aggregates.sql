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
-- Windows
SELECT id, row_number() OVER (ORDER BY pay, id), rank() OVER (ORDER BY pay), dense_rank() OVER (ORDER BY pay DESC) FROM emp
SELECT id, percent_rank() OVER w, cume_dist() OVER w, ntile(4) OVER w FROM emp WINDOW w AS (ORDER BY id)
SELECT id, sum(pay) OVER (), count(*) OVER (PARTITION BY dept), avg(pay) OVER (ORDER BY pay) FROM emp
SELECT id, lag(pay) OVER (ORDER BY id), lead(name, 2, 'none') OVER (ORDER BY id), lag(pay) IGNORE NULLS OVER (ORDER BY id) AS v FROM emp
SELECT id, first(name) OVER w AS a, last(pay, true) OVER w AS b, last_value(pay) OVER w AS c, nth_value(pay, 4) IGNORE NULLS OVER w AS d FROM emp WINDOW w AS (ORDER BY id)
SELECT id, sum(id) OVER (ORDER BY id ROWS BETWEEN 1 PRECEDING AND 2 FOLLOWING), collect_list(name) OVER (ORDER BY id ROWS 1 PRECEDING), count(*) OVER (ORDER BY id ROWS BETWEEN 2 FOLLOWING AND UNBOUNDED FOLLOWING) FROM emp
SELECT id, sum(id) OVER (ORDER BY id ROWS BETWEEN -1 FOLLOWING AND CURRENT ROW) FROM emp
SELECT id, sum(id) OVER (ORDER BY dept RANGE 10 PRECEDING), sum(id) OVER (ORDER BY pay DESC RANGE BETWEEN 40.5 PRECEDING AND 1 FOLLOWING) AS v FROM emp
SELECT id, count(*) OVER (ORDER BY hired RANGE 1 PRECEDING) AS a, count(*) OVER (ORDER BY hired RANGE INTERVAL 14 MONTHS PRECEDING) AS c FROM emp
SELECT id, count(*) OVER (ORDER BY timestamp(hired) RANGE BETWEEN INTERVAL 24 HOURS PRECEDING AND CURRENT ROW) AS v FROM emp
SELECT w, sum(n) OVER (ORDER BY w NULLS LAST RANGE BETWEEN 1 PRECEDING AND 1 FOLLOWING) AS v FROM sales
SELECT dept, sum(pay) / sum(sum(pay)) OVER () AS share, rank() OVER (ORDER BY count(*) DESC) AS r FROM emp GROUP BY dept HAVING dept > 0
SELECT id, sum(row_number() OVER (ORDER BY id)) OVER (ORDER BY id) AS v FROM emp
SELECT name FROM (SELECT name, row_number() OVER (PARTITION BY dept ORDER BY pay DESC) AS n FROM emp) WHERE n = 1
SELECT DISTINCT dept, max(pay) OVER (PARTITION BY dept) AS top FROM emp
SELECT id, row_number() OVER (ORDER BY id DESC) AS n FROM emp ORDER BY n
-- PIVOT and UNPIVOT
SELECT * FROM (SELECT year, quarter, n FROM sales) PIVOT (sum(n) FOR quarter IN ('q1', 'q2' AS second, NULL))
SELECT * FROM (SELECT item, year, n, w FROM sales) PIVOT (sum(n) AS total, count(w), max(w) + 1 FOR year IN (2023, 2024, 2025))
SELECT * FROM (SELECT year, quarter, item FROM sales) PIVOT (count(*) AS n, max(item) AS top FOR quarter IN ('q1', 'q3'))
SELECT * FROM (SELECT year, item, n FROM sales) PIVOT (sum(n) FOR (year, item) IN ((2023, 'ice') AS a, (2024, 'ice')))
SELECT year, q1 FROM (SELECT year, quarter FROM sales) PIVOT (count(*) FOR quarter IN ('q1')) WHERE q1 > 1
SELECT * FROM sales UNPIVOT (v FOR measure IN (n, w AS weight))
SELECT u.measure, u.v FROM sales UNPIVOT INCLUDE NULLS (v FOR measure IN (n, w)) AS u
SELECT * FROM sales UNPIVOT ((a, b) FOR pair IN ((n, quarter), (w, item) AS other))
