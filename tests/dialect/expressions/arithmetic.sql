-ti ; -si ; -i ; -l ; -f ; -d ; -p ; -q ; -num ; +num ; +i ; -ym ; -ds ; -NULL
abs(ti) ; abs(si) ; abs(i) ; abs(l) ; abs(f) ; abs(d) ; abs(q) ; abs(num) ; abs(ds) ; abs(NULL)
ti - ti2 ; si - si2 ; i - i2 ; l - l2 ; f - f2 ; d - d2 ; p - q ; q - q2 ; w - p ; z - z2 ; z - l ; num - i
i + 1 > 5 ; i * 2 = -2 ; l - 1 < 0 ; i + 1 - 1 ; i * 0 ; d * 0 ; d + 0 ; i - i ; 2147483647 + 1 ; 9223372036854775807 * 2
p + 1 ; p * 100 ; 1 - p ; p / 3 ; 100 / p ; p % 2 ; p * 10L ; p + 1Y ; p + 10S ; p * -1 ; p * 0 ; p * (1 + 1) ; p * int(2)
p * 0.5 ; p + 0.001 ; p * 1e0 ; p * 1f ; p * '2' ; i * 1.0 ; l * 1.0 ; l / 2.0 ; 1.0 * i / i2 ; 100.0 * l / 3
p * (1 - p2) * (1 + p3) ; q * (1 - q2) * (1 + q3) ; w * w2 * w3 ; p / p2 / p3 ; (p + q) / (q2 - w) ; z * z2 ; z / w
1 / 3 ; 1.0 / 3 ; 2 / 3.00 ; 0.1 + 0.2 ; 1e0 / 3 ; 10 % 3.3 ; 0.00 * 5 ; 123456789012345678901234567890 * 1.5 ; 1 + NULL ; NULL * NULL ; NULL / 2 ; 1.5 / NULL
i % 3 ; l % 10 ; i % -1 ; i % 0 ; ti % 2Y ; i div 2 ; l div -1 ; i div 0 ; l div 7 ; ym div ym ; p div 2 ; d / 0 ; i / 0 ; p / 0
pmod(ti, ti2) ; pmod(si, si2) ; pmod(i, i2) ; pmod(l, l2) ; pmod(f, f2) ; pmod(d, d2) ; pmod(p, p2) ; pmod(q, p) ; pmod(w, z) ; pmod(i, 7) ; pmod(p, 3) ; pmod(num, 3) ; mod(n, n2)
try_add(i, i2) ; try_add(l, i) ; try_add(ti, ti2) ; try_add(z, z2) ; try_add(d, d2) ; try_add(p, 1) ; try_add(dt, n) ; try_add(ts, ds)
try_subtract(i, i2) ; try_subtract(l, l2) ; try_subtract(w, w2) ; try_multiply(i, i2) ; try_multiply(l, l2) ; try_multiply(z, p) ; try_multiply(f, f2)
try_divide(i, i2) ; try_divide(p, q) ; try_divide(d, d2) ; try_divide(ds, n) ; try_multiply(ym, i)
ti & si ; i | l ; i ^ i2 ; ti ^ ti2 ; ~ti ; ~l ; i & NULL ; bit_count(ti) ; bit_count(i) ; bit_count(l) ; bit_count(b)
shiftleft(i, n) ; shiftleft(l, i) ; shiftleft(ti, n) ; shiftright(i, n) ; shiftright(l, n) ; shiftrightunsigned(i, n) ; shiftrightunsigned(l, n) ; shiftleft(num, 1)
bit_get(ti, 7) ; bit_get(l, abs(n)) ; getbit(i, 31)
round(d) ; round(d, 2) ; round(d, -2) ; round(f, 1) ; round(f) ; round(i, -1) ; round(l, -2) ; round(ti, -1) ; round(i, 2) ; round(num, 1) ; round(d, NULL)
round(p) ; round(p, 1) ; round(p, 5) ; round(p, -1) ; round(p, -5) ; round(w, 2) ; round(w, -1) ; round(z) ; round(w, 18) ; round(p, NULL) ; round(NULL) ; round(2.5) ; round(d / 7, 3)
bround(d) ; bround(d, 2) ; bround(f) ; bround(i, -1) ; bround(p) ; bround(p, 1) ; bround(q, -2) ; rint(d)
ceil(d) ; ceil(f) ; ceil(i) ; ceil(l) ; ceil(p) ; ceil(w) ; ceil(z) ; ceil(num) ; floor(d) ; floor(f) ; floor(ti) ; floor(l) ; floor(p) ; floor(q) ; floor(w) ; floor(NULL)
ceil(p, 1) ; ceil(p, -1) ; ceil(i, -1) ; ceil(d, 2) ; ceil(l, 2) ; floor(p, 1) ; floor(q, -2) ; floor(f, 1) ; floor(w, 30) ; floor(num, 1)
sqrt(d) ; sqrt(i) ; sqrt(p) ; sign(d) ; sign(l) ; signum(w) ; sign(ym) ; isnan(d) ; isnan(f) ; isnan(i) ; isnan(num) ; nanvl(d, d2) ; nanvl(f, f2) ; nanvl(f, i) ; nanvl(d, NULL)
degrees(d) ; radians(d) ; cbrt(id * id * id) ; log10(pow(10, id % 20)) ; pow(id, 3) ; pow(1, d) ; pow(-1, d)
-- The last bit of these doubles is the C library's.
float(exp(d)) ; float(ln(d)) ; float(log(d, d2)) ; float(log10(d)) ; float(log2(d)) ; float(log1p(d)) ; float(expm1(d)) ; float(pow(d, d2)) ; float(pow(d, n)) ; float(cbrt(d)) ; float(hypot(d, d2))
float(asin(d)) ; float(acos(d)) ; float(atan(d)) ; float(atan2(d, d2)) ; float(sinh(d)) ; float(cosh(d)) ; float(tanh(d)) ; float(asinh(d)) ; float(acosh(d)) ; float(atanh(d))
float(exp(id / 7 - 9)) ; float(ln(id / 37)) ; float(log10(id * 1.7)) ; float(log2(id / 3)) ; float(log1p(id / 37 - 1)) ; float(expm1(id / 23 - 3)) ; float(cbrt(id / 3 - 9)) ; float(hypot(id / 7, n / 3))
float(pow(1.05, id)) ; float(pow(id / 7, n)) ; float(pow(id, 1 / 3)) ; float(pow(10, id - 80)) ; float(pow(id / 7, 2)) ; float(pow(id / 11, id / 13)) ; float(pow(-id / 3, 3)) ; float(pow(0.5, id * 6.77))
float(asin(id / 80 - 1)) ; float(acos(id / 80 - 1)) ; float(atan(id / 23 - 3)) ; float(atan2(id / 7 - 9, n)) ; float(sinh(id / 23 - 3)) ; float(cosh(id / 23 - 3)) ; float(tanh(id / 37 - 2)) ; float(atanh(id / 80 - 1)) ; float(asinh(id / 7 - 9))
round(sin(id / 7), 13) ; round(cos(id / 7), 13) ; round(tan(id / 7), 11) ; float(sin(d)) ; float(cos(f)) ; float(cot(p)) ; float(sec(p)) ; float(csc(p))
string(id / 7) ; string(float(id / 7)) ; string(pow(2, id * 6 - 480)) ; string(double('1e' || (id * 3 - 240))) ; string(float('1e' || (id div 2 - 44))) ; string(id * 1.1e17 / 7) ; string(id / 7e5) ; string(float(id * 1.3e9))
factorial(n) ; factorial(id) ; bin(l) ; bin(p) ; hex(i) ; hex(s) ; hex(raw) ; hex(p) ; hex(d) ; hex(b) ; hex(NULL)
conv(num, 10, 2) ; conv(num, 16, -10) ; conv(l, 10, 36) ; conv(s, 36, 10) ; conv(i, n, n2) ; conv(z, 10, -16)
width_bucket(d, 0, 10, 5) ; width_bucket(p, n, n2, n3) ; width_bucket(d, d2, d3, 3) ; width_bucket(ym, ym2, ym3, 4)
pmod(ti, 127Y) ; pmod(i, 2147483647) ; pmod(l, 3) ; ti div 2Y ; round(q, 3) ; round(w, 17) ; abs(int(rand() * 9) - 4) >= 0
p * -(1) ; p * (2) ; p * +2 ; p * abs(2) ; p * - -2 ; p + 100000000000
p = 1 ; p * length('a') ; p + NULL ; p / 1L ; p * 1S ; round(i * 1.0 / 3, 2)
p div 1 ; 5 % p ; ceil(1) * p ; positive(3) * p ; floor(3L) * p ; coalesce(2) * p
nvl(p, 0) * 2 ; struct(2 as u).u * p ; cast(2 as bigint) * p ; aggregate(a, 2, (t,x)->t, t -> t * p)
