b AND b2 ; b OR b2 ; NOT b ; b AND NULL ; b IS TRUE ; b IS NOT FALSE ; b IS UNKNOWN ; st IS NULL ; a IS NOT NULL ; NULL = NULL ; NULL <=> NULL
d <=> d2 ; f != d ; d >= d2 ; d <= d ; s > s2 ; raw < raw2 ; i IS DISTINCT FROM l ; equal_null(p, i) ; b <=> i ; b = 1 ; b <=> 0 ; b = 'true'
i = 1.0 ; i < 1.5 ; i > 3000000000 ; i = '1.4' ; i = 16777216f ; l = 9007199254740992d ; l = '9007199254740992' ; ti = 300 ; ti < '300' ; l > 1e30 ; i <=> 1.5
f = 0.1 ; f = 0.1d ; f = '0.1' ; f > 0.1 ; d = 0.1 ; d = 0 ; d > 'NaN' ; p = 0.1d ; p = '0.1' ; p > 0.099 ; p < 1000 ; q = 1234.5678d ; w = 0.1d ; w > 0 ; z > 0.5 ; z = w ; w < l
num = 1 ; num > 1L ; num = 1.6 ; num < 2d ; num = true ; day = DATE '2024-03-05' ; day > TIMESTAMP '2024-03-05 01:00:00' ; dt = day ; ts < day ; ntz >= day
dt = '2024-03-05 01:02:03' ; dt < TIMESTAMP '2024-03-05 01:02:03' ; dt = TIMESTAMP '2024-02-29' ; ts >= DATE '2024-03-05' ; ts = '2024-02-29' ; ntz = TIMESTAMP '2024-02-29' ; dt > 'x'
int(l) > 5 ; tinyint(i) = -1 ; try_cast(l AS INT) > 5 ; round(p) = 3 ; string(i) = '01' ; float(i) = 16777216 ; date(ts) = '2024-03-05' ; date(ntz) <= '1969-12-31' ; dt < TIMESTAMP_NTZ '2024-03-05 01:00:00' ; bigint(p) = 2
a = a2 ; a <=> a2 ; a != a2 ; a < a2 ; a >= ad ; ad = ad2 ; ad > ad2 ; aa = aa2 ; aa <= aa2 ; sa < sa2 ; st = st2 ; st != st2 ; st <=> st2 ; st < st2 ; sts = sts2 ; sts > sts2
a = array(1, NULL, 2, NULL) ; st = named_struct('x', 1, 'y', string(NULL)) ; (n + 0, NOT b) = (n2 + 0, NOT b2)
i BETWEEN n AND l ; num BETWEEN 1 AND 2.5 ; dt BETWEEN '1970' AND ts ; d NOT BETWEEN 0 AND 1
i IN (1, 2) ; i IN (1, NULL) ; i NOT IN (1, NULL) ; i IN (i2, l) ; i IN ('1', '02') ; num IN (1, 7) ; i IN (1.0, 2.5) ; p IN (1, 0.1) ; f IN (0.1, 1) ; d IN (0, double('NaN')) ; NULL IN (1)
dt IN ('2024-02-29', '2024-3-5') ; ts IN ('2024-02-29', '1970-01-01 00:00:00') ; ts IN (dt, dt2) ; s IN ('a', '') ; l IN (0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, NULL) ; ti IN (1, 300)
a IN (a2, a3) ; st IN (st2, st3) ; (n, b) IN ((1, true), (2, false)) ; st NOT IN (struct(1, 'a'), struct(2, '')) ; a IN (array(1), array(1, 2), array(2), array(3), array(4), array(5), array(6))
CASE WHEN b THEN i WHEN b2 THEN p END ; CASE n WHEN 1 THEN 'one' WHEN '2' THEN 2 ELSE d END ; CASE WHEN b THEN a ELSE ad END ; CASE WHEN b THEN st END ; CASE WHEN b THEN m ELSE map('k', 1.5) END
if(b, dt, ts) ; if(b, 1, 2.5) ; if(b, p, 100) ; if(b, NULL, NULL) ; if(b, sts, sts2) ; if(n = 0, 0, element_at(a, n)) ; if(id < 0, raise_error('no'), 1) ; assert_true(id >= 0)
coalesce(i, l, p) ; coalesce(NULL, s) ; coalesce(a, array()) ; coalesce(st, st2) ; coalesce(p, 0) ; coalesce(z, w) ; coalesce(m, map()) ; coalesce(i) ; coalesce(dt, ts, 'x') ; coalesce(id, raise_error('no'))
nvl(i, 'x') ; ifnull(p, d) ; nvl2(s, i, p) ; nullif(i, 1) ; nullif(i, l) ; nullif(s, '') ; nullif(d, d2) ; nullif(num, 1) ; nullif(a, a2) ; nullif(p, 0)
greatest(i, l, n) ; least(d, d2) ; greatest(d, d2, NULL) ; greatest(f, i) ; least(f, f2) ; least(p, q, i) ; greatest(s, s2) ; least(dt, ts) ; greatest(a, a2) ; least(st, st2) ; greatest(b, b2) ; least(ds, ds2) ; greatest(p, 0) ; least(NULL, NULL)
decode(n, 1, 'one', 2, 'two') ; decode(n, NULL, 'none', 1, 'one', 'other') ; typeof(NULL) ; typeof(array())
w > 1 ; w = 0.1 ; z < w ; z = 1.0 ; z >= 0.5 ; q < w
z in (1.0, 0.5) ; z > 99999999999999999999.5 ; l > 0.00000000000000000000000000000000001 ; w < 999999999999999999999999 ; w in (1, 10000000000000000000000) ; greatest(z, w)
if(b, z, 0.5) ; array(z, w) ; z <=> w ; z between 0.5 and 1.5
b = p ; b = d ; b != l ; b <=> p ; b = num ; b > false
true = 1.0 ; b = 2 ; b = NULL ; case b when 1 then 'a' end
dt = num ; ts = num ; ym > INTERVAL 1 YEAR ; ds = INTERVAL 0 DAY
bin = s ; bin < 'b' ; dt in (day) ; ts in (day, dt) ; coalesce(ym, 'x') ; coalesce(dt, ntz, ts)
i >= -7.5 ; i <= 1.5 ; 1.5 > i ; -0.5 <= l ; 1.5 >= ti ; 0.5 < i
