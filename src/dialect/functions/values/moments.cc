#include "dialect/functions/values/moments.h"

namespace sandur::dialect {

void Moments::add(double x) {
  const double delta = x - mean;
  const double step = delta / ++count;
  mean += step;
  squares += delta * (delta - step);
  cubes = cubes - 3 * step * squares + delta * (delta * delta - step * step);
  fourths = fourths - 4 * step * cubes - 6 * (step * step) * squares +
            delta * (delta * (delta * delta) - step * (step * step));
}

void Moments::merge(const Moments& other) {
  if (other.count == 0) return;
  if (count == 0) {
    *this = other;
    return;
  }
  const double a = count;
  const double b = other.count;
  const double delta = other.mean - mean;
  count += b;
  const double step = delta / count;
  mean += step * b;
  fourths = fourths + other.fourths + step * step * step * delta * a * b * (a * a - a * b + b * b) +
            6 * step * step * (a * a * other.squares + b * b * squares) +
            4 * step * (a * other.cubes - b * cubes);
  cubes = cubes + other.cubes + step * step * delta * a * b * (a - b) +
          3 * step * (a * other.squares - b * squares);
  squares = squares + other.squares + delta * step * a * b;
}

void PairMoments::add(double x, double y) {
  const double deltaX = x - meanX;
  const double deltaY = y - meanY;
  ++count;
  meanX += deltaX / count;
  meanY += deltaY / count;
  products += deltaX * (y - meanY);
  squaresX += deltaX * (x - meanX);
  squaresY += deltaY * (y - meanY);
}

void PairMoments::merge(const PairMoments& other) {
  if (other.count == 0) return;
  if (count == 0) {
    *this = other;
    return;
  }
  const double a = count;
  const double b = other.count;
  const double deltaX = other.meanX - meanX;
  const double deltaY = other.meanY - meanY;
  count += b;
  meanX += deltaX / count * b;
  meanY += deltaY / count * b;
  products = products + other.products + deltaX * (deltaY / count) * a * b;
  squaresX = squaresX + other.squaresX + deltaX * (deltaX / count) * a * b;
  squaresY = squaresY + other.squaresY + deltaY * (deltaY / count) * a * b;
}

}  // namespace sandur::dialect
