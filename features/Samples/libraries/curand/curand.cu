// cuRAND's numbers are uniform, and a seed gives the same ones again.
#include "feature.h"

#include <curand.h>

constexpr int draws = 1 << 20, bins = 16;

static std::vector<float> draw()
{
    device_array<float> values(draws);
    curandGenerator_t generator;
    CHECK(curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_DEFAULT));
    CHECK(curandSetPseudoRandomGeneratorSeed(generator, 20260101));
    CHECK(curandGenerateUniform(generator, values.data, draws));
    std::vector<float> drawn = values.read();
    CHECK(curandDestroyGenerator(generator));
    return drawn;
}

int main()
{
    std::vector<float> first = draw();
    verify(
        "numbers from 0 to 1", first, [](int) { return 0.5; }, 0.5);
    verify("the same seed again", draw(), [&](int i) { return first[i]; });

    std::vector<int> histogram(bins);
    for (float value : first)
        histogram[static_cast<int>(value * bins) % bins]++;
    verify(
        "the histogram", histogram, [](int) { return draws / bins; }, 6 * std::sqrt(draws / bins));
    return finish();
}
