#pragma once

// Java's StrictMath fixes these to the last bit, by the steps and polynomials of the fdlibm library. The C
// library's own differ from them in that bit for one argument in ten or so.
namespace sandur::dialect {

double strictExp(double x);
double strictExpm1(double x);
double strictLog(double x);
double strictLog1p(double x);
double strictLog10(double x);
double strictPow(double x, double y);
double strictCbrt(double x);
double strictHypot(double x, double y);
double strictAsin(double x);
double strictAcos(double x);
double strictAtan(double x);
double strictAtan2(double y, double x);
double strictSinh(double x);
double strictCosh(double x);
double strictTanh(double x);

}  // namespace sandur::dialect
