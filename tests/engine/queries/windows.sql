-- Functions and frames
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
SELECT id, row_number() OVER (ORDER BY 1) > 0 AS a, rank() OVER (ORDER BY NULL) AS b, count(*) OVER (PARTITION BY 1) AS c FROM emp
SELECT id, row_number() OVER (ORDER BY (SELECT NULL)) > 0 AS a FROM emp
SELECT id, lag(id, -1) OVER w AS a, lead(id, 0) OVER w AS b, lag(id, 1, boss) OVER w AS c, lead(id, 10, -1) OVER w AS d, lag(xs) OVER w AS e FROM (SELECT *, array(id) AS xs FROM emp) WINDOW w AS (ORDER BY id)
SELECT id, lag(id, 1, 1.5) OVER (ORDER BY id) AS a, lead(pay, 1, 0) IGNORE NULLS OVER (ORDER BY id) AS b, lag(pay, 2) IGNORE NULLS OVER (ORDER BY id) AS c FROM emp
SELECT id, rank() OVER (ORDER BY id ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW) AS a FROM emp
SELECT id, min(pay) OVER w AS a, max(name) OVER w AS b, count(pay) OVER w AS c, avg(id) OVER w AS d, collect_list(id) OVER w AS e, first(id) OVER w AS f, nth_value(id, 2) OVER w AS g FROM emp WINDOW w AS (ORDER BY id ROWS BETWEEN 3 PRECEDING AND 2 PRECEDING)
SELECT id, sort_array(collect_set(dept) OVER (ORDER BY id)) AS a, size(collect_set(pay) OVER (PARTITION BY dept)) AS b, max_by(name, id) OVER (PARTITION BY dept) AS c, count_if(pay > 90) OVER () AS d, bool_and(pay > 70) OVER (ORDER BY id) AS e FROM emp
SELECT id, round(stddev(id) OVER (ORDER BY id), 6) AS a, percentile(id, 0.5) OVER (PARTITION BY dept) AS b, approx_count_distinct(dept) OVER () AS c, median(id) OVER () AS d, percentile_approx(id, 0.5) OVER () AS e FROM emp
SELECT id, sum(id) OVER (ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING) AS a, count(*) OVER (PARTITION BY dept RANGE BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING) AS b FROM emp
SELECT id, count(*) OVER (ORDER BY dept RANGE BETWEEN CURRENT ROW AND CURRENT ROW) AS a, count(*) OVER (ORDER BY dept DESC RANGE BETWEEN 10 FOLLOWING AND 20 FOLLOWING) AS b, count(*) OVER (ORDER BY dept RANGE BETWEEN UNBOUNDED PRECEDING AND 10 PRECEDING) AS c, count(*) OVER (ORDER BY dept RANGE BETWEEN 10 FOLLOWING AND UNBOUNDED FOLLOWING) AS d FROM emp
SELECT id, count(*) OVER (ORDER BY dept NULLS LAST RANGE BETWEEN 10 FOLLOWING AND UNBOUNDED FOLLOWING) AS a, count(*) OVER (ORDER BY dept DESC NULLS FIRST RANGE BETWEEN UNBOUNDED PRECEDING AND 10 PRECEDING) AS b, count(*) OVER (ORDER BY dept NULLS LAST RANGE BETWEEN UNBOUNDED PRECEDING AND 5 FOLLOWING) AS c, count(*) OVER (ORDER BY dept RANGE BETWEEN 5 PRECEDING AND UNBOUNDED FOLLOWING) AS d FROM emp
SELECT id, count(*) OVER (ORDER BY unix_timestamp(hired) RANGE BETWEEN 30 * 86400 PRECEDING AND CURRENT ROW) AS a FROM emp
SELECT id, count(*) OVER (ORDER BY id RANGE BETWEEN 1.5 PRECEDING AND CURRENT ROW) AS a FROM emp
SELECT id, count(*) OVER (ORDER BY pay RANGE BETWEEN 999 PRECEDING AND 900 FOLLOWING) AS a FROM emp
SELECT id, sum(id) OVER (ORDER BY id ROWS BETWEEN CURRENT ROW AND 1 PRECEDING) AS a FROM emp
SELECT id, sum(id) OVER (ORDER BY id RANGE BETWEEN 1 FOLLOWING AND CURRENT ROW) AS a FROM emp
SELECT id, sum(id) OVER (ORDER BY id ROWS BETWEEN 0 PRECEDING AND 0 FOLLOWING) AS a, sum(id) OVER (ORDER BY id ROWS BETWEEN 2147483647 PRECEDING AND 2147483647 FOLLOWING) AS b FROM emp
SELECT id, ntile(10) OVER (ORDER BY id) AS a, ntile(1) OVER (ORDER BY id) AS b, percent_rank() OVER (PARTITION BY dept ORDER BY id) AS c, cume_dist() OVER (ORDER BY pay) AS d FROM emp
SELECT id, sum(pay) OVER (DISTRIBUTE BY dept SORT BY id) AS a, sum(id) OVER (w) AS b FROM emp WINDOW w AS (PARTITION BY dept)
SELECT * FROM (SELECT id, row_number() OVER (PARTITION BY dept ORDER BY pay, id) AS n FROM emp) WHERE n <= 1
SELECT * FROM (SELECT id, pay, row_number() OVER (PARTITION BY dept ORDER BY pay) AS n FROM emp) WHERE n = 1
SELECT * FROM (SELECT id, pay, row_number() OVER (PARTITION BY dept ORDER BY pay DESC NULLS FIRST) AS n FROM emp) WHERE n < 3
SELECT * FROM (SELECT *, row_number() OVER (ORDER BY hired) AS n FROM emp) WHERE n <= 2
SELECT * FROM (SELECT id, count(*) OVER (PARTITION BY dept) AS n FROM emp) WHERE n = 1
SELECT * FROM (SELECT id, dept, sum(id) OVER (PARTITION BY dept) AS n FROM emp) WHERE id > 1 AND dept < 40
SELECT id, sum(pay) OVER (PARTITION BY dept) AS s FROM emp ORDER BY s DESC, id LIMIT 3
SELECT dept, count(*) AS n, sum(count(*)) OVER (ORDER BY dept) AS run, lag(max(pay)) OVER (ORDER BY dept) AS p FROM emp GROUP BY dept
SELECT count(*), row_number() OVER (ORDER BY count(*)) AS n FROM emp
SELECT id, transform(array(1, 2), x -> x + row_number() OVER (ORDER BY id)) AS v FROM emp
SELECT id, lag(id) OVER (ORDER BY id) % 2 AS a, id / sum(id) OVER () AS b, CASE WHEN rank() OVER (ORDER BY id) = 1 THEN 'a' END AS c FROM emp
SELECT max(m['k']) OVER () AS a, first(m) OVER (ORDER BY id) AS b, max(xs) OVER (ORDER BY id) AS c FROM nest
SELECT id, monotonically_increasing_id() FROM (SELECT id FROM emp ORDER BY id DESC)
SELECT id, row_number() OVER (ORDER BY monotonically_increasing_id()) AS n FROM (SELECT id FROM emp ORDER BY id DESC)
