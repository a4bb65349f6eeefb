// A ray tracer of spheres with shadows and mirrors, whose rays end after uneven numbers of bounces.
#include "../kernels.h"

constexpr int max_bounces = 4;

#define BOTH __host__ __device__ inline
BOTH float3 operator+(float3 a, float3 b) { return make_float3(a.x + b.x, a.y + b.y, a.z + b.z); }
BOTH float3 operator-(float3 a, float3 b) { return make_float3(a.x - b.x, a.y - b.y, a.z - b.z); }
BOTH float3 operator*(float3 a, float s) { return make_float3(a.x * s, a.y * s, a.z * s); }
BOTH float dot(float3 a, float3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
BOTH float3 unit(float3 a) { return a * (1 / sqrtf(dot(a, a))); }

struct Sphere {
  float3 centre;
  float radius;
  float3 colour;
  float mirror;
};

struct Ray {
  float3 origin, direction;
};

// How far along the ray it enters the sphere; negative for a miss.
BOTH float distance_to(const Sphere& sphere, const Ray& ray) {
  const float3 offset = sphere.centre - ray.origin;
  const float along = dot(offset, ray.direction);
  const float inside = along * along - dot(offset, offset) + sphere.radius * sphere.radius;
  return inside < 0 ? -1 : along - sqrtf(inside);
}

BOTH bool in_shadow(const Sphere* spheres, int count, const Ray& ray) {
  for (int i = 0; i < count; ++i)
    if (distance_to(spheres[i], ray) > 0) return true;
  return false;
}

BOTH uint8_t to_byte(float value) { return uint8_t(fminf(value, 1.0f) * 255); }

BOTH uchar4 trace(const Sphere* spheres, int count, int x, int y, int width, int height) {
  const float3 to_sun = make_float3(0.48f, 0.8f, -0.36f), sky = make_float3(0.5f, 0.7f, 1);
  Ray ray = {{0, 0, 0}, unit(make_float3(x - 0.5f * width, 0.5f * height - y, width))};
  float3 colour = make_float3(0, 0, 0);
  float strength = 1;
  for (int bounce = 0; bounce < max_bounces && strength > 0; ++bounce) {
    float nearest = 1e30f;
    int hit = -1;
    for (int i = 0; i < count; ++i) {
      const float distance = distance_to(spheres[i], ray);
      if (distance > 0 && distance < nearest) {
        nearest = distance;
        hit = i;
      }
    }
    if (hit < 0) {
      colour = colour + sky * (strength * (0.7f + 0.3f * ray.direction.y));
      break;
    }
    const Sphere& sphere = spheres[hit];
    const float3 point = ray.origin + ray.direction * nearest, normal = unit(point - sphere.centre);
    ray = {point + normal * 0.01f, ray.direction - normal * (2 * dot(ray.direction, normal))};
    float light = dot(normal, to_sun);
    if (light < 0 || in_shadow(spheres, count, {ray.origin, to_sun})) light = 0;
    colour = colour + sphere.colour * (strength * (1 - sphere.mirror) * (0.15f + light));
    strength *= sphere.mirror;
  }
  return make_uchar4(to_byte(colour.x), to_byte(colour.y), to_byte(colour.z), 255);
}

__global__ void render(const Sphere* __restrict__ spheres, int count, uchar4* image, int width,
                       int height) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < width && y < height) image[y * width + x] = trace(spheres, count, x, y, width, height);
}

LOOP void render_loop(const Sphere* __restrict__ spheres, int count, uchar4* __restrict__ image,
                      int width, int height) {
  for (int y = 0; y < height; ++y)
    for (int x = 0; x < width; ++x)
      image[y * width + x] = trace(spheres, count, x, y, width, height);
}

int main(int argc, char** argv) {
  Benchmark benchmark("sphere_ray_tracer", argc, argv);
  const int width = benchmark.size(350, 45), height = benchmark.size(210, 27);
  const int count = benchmark.size(32, 12);
  const auto tenths = [](int low, int high) { return random_int(low, high) * 0.1f; };
  std::vector<Sphere> spheres(count);
  for (Sphere& sphere : spheres)
    sphere = {{tenths(-60, 60), tenths(-35, 35), tenths(100, 170)},
              tenths(5, 13),
              {tenths(1, 9), tenths(1, 9), tenths(1, 9)},
              random_int(0, 1) * 0.6f};
  std::vector<uchar4> want(width * height);
  Buffer<Sphere> d_spheres(spheres);
  Buffer<uchar4> d_image(want.size());
  const dim3 grid((width + 7) / 8, (height + 7) / 8), block(8, 8);
  benchmark.time(
      1, [&] { render<<<grid, block>>>(d_spheres.data(), count, d_image.data(), width, height); },
      [&] { render_loop(spheres.data(), count, want.data(), width, height); });
  // Rounding may decide a ray that grazes a sphere.
  const std::vector<uchar4> got = d_image.read();
  int different = 0;
  for (int i = 0; i < width * height; ++i) {
    const uchar4 a = got[i], b = want[i];
    different +=
        std::abs(a.x - b.x) > 1 || std::abs(a.y - b.y) > 1 || std::abs(a.z - b.z) > 1 || a.w != b.w;
  }
  return benchmark.report(different <= width * height / 1000);
}
