-- Over stored tables, and with the tables of WITH around them
WITH RECURSIVE chain (id, depth, path) AS (SELECT id, 0, array(name) FROM emp WHERE boss IS NULL UNION ALL SELECT e.id, depth + 1, path || array(e.name) FROM emp e JOIN chain c ON e.boss = c.id) SELECT * FROM chain
WITH RECURSIVE paid AS (SELECT * FROM emp WHERE pay > 0), up AS (SELECT id, boss, pay FROM paid UNION ALL SELECT up.id, p.boss, p.pay FROM up JOIN paid p ON p.id = up.boss) SELECT id, sum(pay) FROM up GROUP BY id
WITH RECURSIVE days (day) AS (SELECT min(hired) FROM emp UNION ALL SELECT day + 1 FROM days), weeks AS (SELECT day, weekofyear(day) AS w FROM days) SELECT * FROM weeks LIMIT 3 OFFSET 17
SELECT name FROM emp e WHERE EXISTS (WITH RECURSIVE n AS (SELECT 1 AS i UNION ALL SELECT i * 2 FROM n WHERE i < 4) SELECT 1 FROM n WHERE i = e.id)
WITH RECURSIVE r AS (SELECT id, m, s, NULL AS nothing FROM nest UNION ALL SELECT id + 10, m, s, NULL FROM r WHERE id < 10) SELECT * FROM r
WITH RECURSIVE r AS (SELECT id FROM emp WHERE false UNION ALL SELECT id FROM r) SELECT count(*) FROM r
