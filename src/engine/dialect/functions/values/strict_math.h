#pragma once

// Java's StrictMath fixes these to the last bit, by the polynomials of the fdlibm library. The C library's
// own differ from them in that bit for one argument in ten or so.
namespace sandur::dialect {

double strictExp(double x);
double strictLog(double x);
double strictLog10(double x);

}  // namespace sandur::dialect
