#include "dialect/functions/values/distinct_estimate.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <span>

#include "base/error.h"

namespace sandur::dialect {
namespace {

// Both tables are measurements that Heule, Nunkesser and Hall published with "HyperLogLog in Practice"
// (2013). The numbers were taken from Apache Spark, whose estimates depend on them.
//
// For each precision, the count up to which counting empty registers is the better estimate.
constexpr double kLinearLimits[] = {10,   20,   40,    80,    220,   400,    900,   1800,
                                    3100, 6500, 15500, 20000, 50000, 120000, 350000};

// At the precision 9, the mean raw estimate for a true count.
struct Measurement {
  double raw;
  int count;
};
constexpr Measurement kMeasurements[] = {
    {1203.8954, 1165}, {1216.3286, 1178}, {1226.2146, 1190}, {1239.6684, 1203}, {1251.9946, 1216},
    {1262.123, 1229},  {1275.4338, 1242}, {1285.7378, 1254}, {1296.076, 1267},  {1308.9692, 1280},
    {1320.4964, 1293}, {1333.0998, 1306}, {1343.9864, 1318}, {1357.7754, 1331}, {1368.3208, 1344},
    {1380.4838, 1357}, {1392.7388, 1370}, {1406.0758, 1382}, {1416.9098, 1395}, {1428.9728, 1408},
    {1440.9228, 1421}, {1453.9292, 1434}, {1462.617, 1446},  {1476.05, 1459},   {1490.2996, 1472},
    {1500.6128, 1485}, {1513.7392, 1498}, {1524.5174, 1510}, {1536.6322, 1523}, {1548.2584, 1536},
    {1562.3766, 1549}, {1572.423, 1561},  {1587.1232, 1574}, {1596.5164, 1587}, {1610.5938, 1600},
    {1622.5972, 1613}, {1633.1222, 1625}, {1647.7674, 1638}, {1658.5044, 1651}, {1671.57, 1664},
    {1683.7044, 1677}, {1695.4142, 1689}, {1708.7102, 1702}, {1720.6094, 1715}, {1732.6522, 1728},
    {1747.841, 1741},  {1756.4072, 1753}, {1769.9786, 1766}, {1782.3276, 1779}, {1797.5216, 1792},
    {1808.3186, 1805}, {1819.0694, 1817}, {1834.354, 1830},  {1844.575, 1843},  {1856.2808, 1856},
    {1871.1288, 1869}, {1880.7852, 1881}, {1893.9622, 1894}, {1906.3418, 1907}, {1920.6548, 1920},
    {1932.9302, 1933}, {1945.8584, 1945}, {1955.473, 1958},  {1968.8248, 1971}, {1980.6446, 1984},
    {1995.9598, 1997}, {2008.349, 2009},  {2019.8556, 2022}, {2033.0334, 2035}, {2044.0206, 2048},
    {2059.3956, 2060}, {2069.9174, 2073}, {2082.6084, 2086}, {2093.7036, 2099}, {2106.6108, 2112},
    {2118.9124, 2124}, {2132.301, 2137},  {2144.7628, 2150}, {2159.8422, 2163}, {2171.0212, 2176},
    {2183.101, 2188},  {2193.5112, 2201}, {2208.052, 2214},  {2221.3194, 2227}, {2233.3282, 2240},
    {2247.295, 2252},  {2257.7222, 2265}, {2273.342, 2278},  {2286.5638, 2291}, {2299.6786, 2304},
    {2310.8114, 2316}, {2322.3312, 2329}, {2335.516, 2342},  {2349.874, 2355},  {2363.5968, 2368},
    {2373.865, 2380},  {2387.1918, 2393}, {2401.8328, 2406}, {2414.8496, 2419}, {2424.544, 2432},
    {2436.7592, 2444}, {2447.1682, 2457}, {2464.1958, 2470}, {2474.3438, 2483}, {2489.0006, 2496},
    {2497.4526, 2508}, {2513.6586, 2521}, {2527.19, 2534},   {2540.7028, 2547}, {2553.768, 2560}};

// The mean error of the nearest measurements: six as in the paper, but Spark takes five past the last.
double biasAt(double raw) {
  auto known = std::to_array(kMeasurements);
  const size_t count = raw > known.back().raw ? 5 : 6;
  std::ranges::stable_sort(known, {}, [&](const Measurement& each) { return std::abs(each.raw - raw); });
  double total = 0;
  for (const Measurement& each : std::span(known).first(count)) total += each.raw - each.count;
  return total / static_cast<double>(count);
}

}  // namespace

int64_t sketchMark(uint64_t hash, int precision) {
  const int zeros = std::countl_zero(hash << precision | uint64_t{1} << (precision - 1));
  return static_cast<int64_t>(hash >> (64 - precision)) * kMarksPerRegister + zeros + 1;
}

int64_t estimateDistinct(std::string_view sketch) {
  const int precision = std::countr_zero(sketch.size());
  const double size = std::ldexp(1, precision);
  double inverses = 0;
  double empty = 0;
  for (const char highest : sketch) {
    inverses += std::ldexp(1, -highest);
    empty += highest == 0 ? 1 : 0;
  }
  const double alpha = precision == 4   ? 0.673
                       : precision == 5 ? 0.697
                       : precision == 6 ? 0.709
                                        : 0.7213 / (1 + 1.079 / size);
  const double raw = alpha * size * size / inverses;
  const double linear = size * std::log(size / empty);
  if (empty > 0 && (linear <= kLinearLimits[precision - kLeastSketchPrecision] || raw <= 2.5 * size))
    return std::llround(linear);
  if (raw >= 5 * size) return std::llround(raw);
  if (precision != 9 || raw <= 2.5 * size) {
    fail(ErrorCode::kUnsupported,
         "approx_count_distinct of about {:.0f} values is not supported at this relativeSD; use "
         "count(DISTINCT ...)",
         raw);
  }
  return std::llround(raw - biasAt(raw));
}

}  // namespace sandur::dialect
