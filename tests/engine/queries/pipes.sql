-- The names of tables last through the operators
FROM emp e |> JOIN dept d USING (dept) |> WHERE d.dept < 30 |> SET pay = pay * 2 |> DROP hired |> ORDER BY e.id DESC |> LIMIT 3 |> SELECT e.name, d.title, d.dept, pay
FROM emp |> FULL JOIN dept USING (dept) |> EXTEND emp.dept AS mine |> SELECT dept.*, mine
FROM nest |> SELECT * EXCEPT (s.in) |> LIMIT 0 |> AS n |> SELECT n.id
FROM emp |> AGGREGATE count(*), max(pay) + d AS most GROUP BY dept + 1 AS d, year(hired) |> WHERE d > 11
SELECT name, (FROM dept |> WHERE dept.dept = emp.dept |> AGGREGATE max(title)) AS title FROM emp
