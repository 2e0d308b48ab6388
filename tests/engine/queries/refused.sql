SELECT nme FROM emp -- The nearest names are name,
SELECT emp.id FROM emp e -- There is no column emp.id
SELECT dept FROM emp, dept -- could be emp.dept or dept.dept
SELECT a FROM (SELECT 1 AS a, 2 AS A) -- ambiguous
SELECT id AS a, name AS a FROM emp ORDER BY a -- ambiguous
SELECT s.z FROM nest -- z
SELECT id.* FROM emp -- needs a table or a struct
SELECT id + 1 AS next FROM emp WHERE next > 1 -- There is no column next
SELECT title FROM emp SEMI JOIN dept USING (dept) -- There is no column title
SELECT * FROM emp JOIN dept USING (id) -- There is no column id
SELECT * FROM emp, (SELECT emp.id) -- There is no column emp.id
SELECT * FROM emp t(a, b) -- 2 names were given for 6 columns
SELECT id FROM emp WHERE id -- must be boolean
SELECT name FROM emp GROUP BY dept -- name is neither grouped by nor aggregated
SELECT id, count(*) FROM emp -- id is neither grouped by nor aggregated
SELECT dept FROM emp GROUP BY dept + 1 -- dept is neither grouped by nor aggregated
SELECT dept FROM emp GROUP BY dept HAVING id > 1 -- id is neither grouped by nor aggregated
SELECT dept FROM emp GROUP BY dept ORDER BY id -- id is neither grouped by nor aggregated
SELECT count(*) FROM emp GROUP BY 1 -- GROUP BY cannot use an item
SELECT id FROM emp GROUP BY 2 -- Position 2
SELECT id FROM emp ORDER BY 0 -- Position 0
SELECT id FROM emp WHERE count(*) > 1 -- not allowed in WHERE
SELECT sum(max(id)) FROM emp -- not allowed in the argument of another aggregate
SELECT id FROM emp ORDER BY sum(id) -- is an aggregate
SELECT sum(rand()) FROM emp -- random
SELECT grouping(dept) FROM emp GROUP BY dept -- need ROLLUP
SELECT grouping_id(id, dept) FROM emp GROUP BY CUBE (dept, id) -- in their order
SELECT DISTINCT name FROM emp ORDER BY id -- With DISTINCT
SELECT DISTINCT m FROM nest -- map<string,int>
SELECT dept FROM emp GROUP BY dept HAVING count(*) > 1 ORDER BY count(*) -- Make the key an item
SELECT id FROM nest ORDER BY m -- cannot be sorted
SELECT rank() FROM emp -- needs an OVER clause
SELECT rank() OVER () FROM emp -- needs ORDER BY
SELECT id FROM emp WHERE rank() OVER (ORDER BY id) = 1 -- not allowed in WHERE
SELECT count(DISTINCT id) OVER () FROM emp -- DISTINCT
SELECT abs(id) OVER () FROM emp -- not an aggregate
SELECT sum(id) OVER (ORDER BY id, dept RANGE 1 PRECEDING) FROM emp -- exactly one ORDER BY
SELECT sum(id) OVER (ORDER BY name RANGE 1 PRECEDING) FROM emp -- ordered by string
SELECT sum(id) OVER (ORDER BY id ROWS BETWEEN 2 FOLLOWING AND 1 FOLLOWING) FROM emp -- starts after its end
SELECT explode(xs) + 1 FROM nest -- gives rows
SELECT explode(m) AS a FROM nest -- gives 2 columns
SELECT 1 UNION SELECT 1, 2 -- 1 and 2 columns
SELECT 1 UNION SELECT true -- int on one side
VALUES (1), ('a') -- mixes the types int, string
SELECT (SELECT 1, 2) -- has 2 columns
SELECT (SELECT id FROM emp) -- one row
SELECT id FROM emp WHERE id IN (SELECT xs FROM nest) -- cannot compare
SELECT id FROM emp LIMIT -1 -- not negative
SELECT id FROM emp LIMIT id -- must be constant
WITH a AS (SELECT 1), a AS (SELECT 2) SELECT 1 -- twice
SELECT * FROM range(1, 2, 0) -- cannot be 0
SELECT * FROM sales PIVOT (n FOR year IN (2023)) -- neither grouped by nor aggregated
SELECT * FROM sales UNPIVOT (v FOR k IN (n, item)) -- no common type
SELECT :missing -- :missing
SELECT count(*) FROM emp GROUP BY window(hired, '1 month') -- without months or years
SELECT count(*) FROM emp GROUP BY window(hired, '1 day', '2 days') -- at most its duration
SELECT window(hired, '1 day'), window(hired, '2 days') FROM emp -- different calls of window()
