// The inverse of the normal distribution function (Wichura's algorithm AS 241, 1988).
//
// It makes one normal number of one word, which keeps a quasirandom sequence evenly spread.
#pragma once

#include "uniform.h"

namespace __anywarp_rand {

/// The coefficients begin with that of x^7.
template <class Floating>
ANYWARP_INLINE Floating rational(Floating x, const double (&above)[8], const double (&below)[8]) {
  Floating numerator = static_cast<Floating>(above[0]);
  Floating denominator = static_cast<Floating>(below[0]);
  for (int i = 1; i < 8; ++i) {
    numerator = numerator * x + static_cast<Floating>(above[i]);
    denominator = denominator * x + static_cast<Floating>(below[i]);
  }
  return numerator / denominator;
}

/// The z that a normal number exceeds with the given probability, which is at most 1/2.
template <class Floating>
ANYWARP_INLINE Floating tail_bound(Floating probability) {
  const Floating rest = static_cast<Floating>(0.5) - probability;
  if (rest <= static_cast<Floating>(0.425)) {
    return rest *
           rational(static_cast<Floating>(0.180625) - rest * rest,
                    {2509.0809287301227, 33430.57558358813, 67265.7709270087, 45921.95393154987,
                     13731.69376550946, 1971.5909503065513, 133.14166789178438, 3.3871328727963665},
                    {5226.495278852854, 28729.085735721943, 39307.89580009271, 21213.794301586597,
                     5394.196021424751, 687.1870074920579, 42.31333070160091, 1});
  }
  const Floating depth = sqrt(-log(probability));
  if (depth <= 5) {
    return rational(
        depth - static_cast<Floating>(1.6),
        {0.0007745450142783414, 0.022723844989269184, 0.2417807251774506, 1.2704582524523684,
         3.6478483247632045, 5.769497221460691, 4.630337846156546, 1.4234371107496835},
        {1.0507500716444169e-09, 0.0005475938084995345, 0.015198666563616457, 0.14810397642748008,
         0.6897673349851, 1.6763848301838038, 2.053191626637759, 1});
  }
  return rational(
      depth - 5,
      {2.0103343992922881e-07, 2.7115555687434876e-05, 0.0012426609473880784, 0.026532189526576124,
       0.29656057182850487, 1.7848265399172913, 5.463784911164114, 6.657904643501103},
      {2.0442631033899397e-15, 1.421511758316446e-07, 1.8463183175100548e-05, 0.0007868691311456133,
       0.014875361290850615, 0.1369298809227358, 0.599832206555888, 1});
}

/// The middle of the word's share of (0, 1).
ANYWARP_INLINE double middle_of(unsigned word) { return (word + 0.5) * CURAND_2POW32_INV_DOUBLE; }
ANYWARP_INLINE double middle_of(unsigned long long word) { return _curand_uniform_double(word); }

// The upper half of the words is mirrored, since floats near 1 are too coarse for a tail.
template <class Word>
ANYWARP_INLINE float normal_of_word(Word word) {
  const bool is_upper = word > ~word;
  const float bound = tail_bound(_curand_uniform(is_upper ? ~word : word));
  return is_upper ? bound : -bound;
}
template <class Word>
ANYWARP_INLINE double normal_double_of_word(Word word) {
  const bool is_upper = word > ~word;
  const double bound = tail_bound(middle_of(is_upper ? ~word : word));
  return is_upper ? bound : -bound;
}

}  // namespace __anywarp_rand
