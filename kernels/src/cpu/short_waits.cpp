// By default GCC's OpenMP threads spin for milliseconds when they wait. On a busy machine they
// then burn the time that the thread they are waiting for needs, and two runs side by side take
// ten times as long as one. This makes them sleep after about 50 microseconds instead.
//
// The runtime reads its settings as it is loaded, so it is linked statically, and this runs first.
#include <cstdlib>

namespace {

[[gnu::constructor(101)]] void shorten_waits() {
  if (std::getenv("OMP_WAIT_POLICY") == nullptr) setenv("GOMP_SPINCOUNT", "2500", 0);
}

}  // namespace
