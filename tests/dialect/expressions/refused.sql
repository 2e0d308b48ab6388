-- Both engines refuse these. After the expression is a part of Sandur's message.
b + 1 -- it takes numbers
dt = 1 -- cannot compare date with int
m = m2 -- cannot compare values of type map
CAST(a AS INT) -- cannot cast array<int> to int
coalesce(b, i) -- no common type
greatest(i, s) -- no common type
substring(s) -- it takes (string|binary, int, int?)
round(d, n) -- must be a constant
d div 2 -- it takes integers
element_at(a, n) -- there is no element 0
slice(a, 1, n) -- a length from 0 up
split_part(s, ',', n) -- there is no part 0
sequence(1, 5, n) -- does not lead from its start to its end
map(s, 1) -- key cannot be NULL
map(id, 1, 1, 2) -- has the key 1 twice
s RLIKE '(' -- not a valid regular expression
regexp_extract(s, 'a') -- has no group 1
s LIKE 'a\\b' -- escape
s LIKE s2 || '\\' -- escape
st.nothing -- no field named `nothing`
transform(a, (x, y, k) -> x) -- 3 parameters
raise_error('on request') -- on request
assert_true(id < 9, 'too many') -- too many
no_such_function(1) -- `no_such_function` is not supported
