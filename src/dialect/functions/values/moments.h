#pragma once

// Running moments. They take their steps in Spark's order, so that they round as Spark's do.
namespace sandur::dialect {

// Of one variable: the sums of the powers of its distances from the mean.
struct Moments {
  double count = 0;
  double mean = 0;
  double squares = 0;
  double cubes = 0;
  double fourths = 0;

  void add(double x);
  void merge(const Moments& other);
};

struct PairMoments {
  double count = 0;
  double meanX = 0;
  double meanY = 0;
  double products = 0;
  double squaresX = 0;
  double squaresY = 0;

  void add(double x, double y);
  void merge(const PairMoments& other);
};

}  // namespace sandur::dialect
