// Random transforms of every type, rank and layout, against the definition.
// Arguments: [SEED [CALLS]].
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <algorithm>

#include "reference.h"

using Bytes = std::vector<unsigned char>;

struct Precision {
  const char* name;
  cudaDataType real, complex;
  int bytes;
  double tolerance;
  void (*put)(void* to, double value);
  double (*get)(const void* from);
};

template <class T, class Via = T>
Precision precision_of(const char* name, cudaDataType real, cudaDataType complex,
                       double tolerance) {
  return {name,
          real,
          complex,
          sizeof(T),
          tolerance,
          [](void* to, double value) { *static_cast<T*>(to) = T(Via(value)); },
          [](const void* from) -> double { return Via(*static_cast<const T*>(from)); }};
}

const Precision kPrecisions[]{
    precision_of<float>("float", CUDA_R_32F, CUDA_C_32F, kSingleTolerance),
    precision_of<double>("double", CUDA_R_64F, CUDA_C_64F, kDoubleTolerance),
    precision_of<__half, float>("half", CUDA_R_16F, CUDA_C_16F, 4e-3),
    precision_of<__nv_bfloat16, float>("bfloat16", CUDA_R_16BF, CUDA_C_16BF, 3e-2)};

struct Side {
  int parts;
  Sizes counts, embed;
  long long stride = 1, distance = 0;

  /// Of an element of the packed batch, by the manual's formula.
  long long place(long long index) const {
    long long offset = 0, scale = stride;
    for (int axis = counts.size() - 1; axis >= 0; scale *= embed[axis], index /= counts[axis--])
      offset += index % counts[axis] * scale;
    return offset + index * distance;
  }
};

struct Case {
  const Precision* precision;
  Sizes n;
  long long batch;
  Side in, out;
  bool is_advanced, is_in_place;
  int direction;
};

void choose_gaps(Side& side, long long batch, bool is_stride_free) {
  for (long long& size : side.embed) size += below(2) * below(4);
  const bool is_interleaved = is_stride_free && below(4) == 0;
  side.stride = is_interleaved ? batch + below(2) : is_stride_free && below(2) ? 1 + below(3) : 1;
  side.distance = is_interleaved ? 1 : product(side.embed) * side.stride + below(3);
}

Case random_case() {
  Case c{&kPrecisions[below(8) == 0 ? 2 + below(2) : below(2)]};
  const bool is_narrow = c.precision->bytes == 2;
  const int rank = 1 + below(3);
  const int longest = rank == 1 ? (below(4) == 0 ? 600 : 70) : rank == 2 ? 60 : 17;
  for (int axis = 0; axis < rank; ++axis)
    c.n.push_back(is_narrow       ? 2 << below(7 - rank)
                  : below(4) == 0 ? 1 << below(8 - rank)
                                  : 1 + below(longest));
  c.batch = 1 + below(rank == 1 ? 40 : 4);
  const int kind = below(3);
  c.in = {kind == 1 ? 1 : 2, c.n};
  c.out = {kind == 2 ? 1 : 2, c.n};
  c.direction = kind == 1 || (kind == 0 && below(2)) ? CUFFT_FORWARD : CUFFT_INVERSE;
  Side& complex = kind == 2 ? c.in : c.out;
  Side& other = kind == 2 ? c.out : c.in;
  if (kind != 0) complex.counts.back() = c.n.back() / 2 + 1;
  c.is_advanced = below(2);
  c.is_in_place = below(3) == 0;

  for (Side* side : {&c.in, &c.out}) {
    side->embed = side->counts;
    side->distance = product(side->embed);
    if (c.is_advanced) choose_gaps(*side, c.batch, kind == 0 || !(c.is_in_place || is_narrow));
  }
  if (kind != 0 && is_narrow && c.is_advanced) {
    // Real rows of 16-bit numbers must be aligned like complex ones.
    other.embed.back() += other.embed.back() % 2;
    other.distance = product(other.embed);
  }
  if (c.is_in_place) {
    const int ratio = 2 / other.parts;
    other.embed = complex.embed;
    other.embed.back() *= ratio;
    other.stride = complex.stride;
    other.distance = complex.distance * ratio;
  } else if (c.is_advanced && rank == 1 && kind != 2 && !is_narrow && below(4) == 0) {
    c.in.distance = c.in.stride * (1 + below(c.n[0]));  // windows that overlap
  }
  return c;
}

void describe(const Case& c, int number) {
  char* end = current_case;
  end += std::sprintf(end, "Case %d: %s, direction %d, %s layout, %s place, batch %lld, n", number,
                      c.precision->name, c.direction, c.is_advanced ? "advanced" : "basic",
                      c.is_in_place ? "in" : "out of", c.batch);
  for (const long long size : c.n) end += std::sprintf(end, " %lld", size);
  for (const Side* side : {&c.in, &c.out}) {
    end += std::sprintf(end, "; %s, stride %lld, distance %lld, embed",
                        side->parts == 1 ? "real" : "complex", side->stride, side->distance);
    for (const long long size : side->embed) end += std::sprintf(end, " %lld", size);
  }
}

cufftType type_of(const Case& c) {
  if (c.precision->bytes == 4)
    return c.in.parts == 1 ? CUFFT_R2C : c.out.parts == 1 ? CUFFT_C2R : CUFFT_C2C;
  return c.in.parts == 1 ? CUFFT_D2Z : c.out.parts == 1 ? CUFFT_Z2D : CUFFT_Z2Z;
}

/// In any of the ways that can describe it. `work_size` is set if the caller must give the area.
bool make_plan(Case c, cufftHandle& plan, size_t& work_size) {
  const int rank = c.n.size();
  const cufftType type = type_of(c);
  std::vector<int> n(c.n.begin(), c.n.end()), in(c.in.embed.begin(), c.in.embed.end()),
      out(c.out.embed.begin(), c.out.embed.end());
  int* const inembed = c.is_advanced ? in.data() : nullptr;
  int* const onembed = c.is_advanced ? out.data() : nullptr;
  long long* const inembed64 = c.is_advanced ? c.in.embed.data() : nullptr;
  long long* const onembed64 = c.is_advanced ? c.out.embed.data() : nullptr;
  if (!c.is_advanced) c.in.stride = c.out.stride = c.in.distance = c.out.distance = 3;  // ignored
  const bool is_simple = !c.is_advanced && (rank == 1 || c.batch == 1);
  const int way = c.precision->bytes == 2 ? 3 : below(4);
  if (way == 0) {
    if (!is_simple)
      return OK(cufftPlanMany(&plan, rank, n.data(), inembed, c.in.stride, c.in.distance, onembed,
                              c.out.stride, c.out.distance, type, c.batch));
    return OK(rank == 1   ? cufftPlan1d(&plan, n[0], type, c.batch)
              : rank == 2 ? cufftPlan2d(&plan, n[0], n[1], type)
                          : cufftPlan3d(&plan, n[0], n[1], n[2], type));
  }
  OK(cufftCreate(&plan));
  OK(cufftSetAutoAllocation(plan, 0));
  if (way == 1) {
    if (!is_simple)
      return OK(cufftMakePlanMany(plan, rank, n.data(), inembed, c.in.stride, c.in.distance,
                                  onembed, c.out.stride, c.out.distance, type, c.batch,
                                  &work_size));
    return OK(rank == 1   ? cufftMakePlan1d(plan, n[0], type, c.batch, &work_size)
              : rank == 2 ? cufftMakePlan2d(plan, n[0], n[1], type, &work_size)
                          : cufftMakePlan3d(plan, n[0], n[1], n[2], type, &work_size));
  }
  if (way == 2)
    return OK(cufftMakePlanMany64(plan, rank, c.n.data(), inembed64, c.in.stride, c.in.distance,
                                  onembed64, c.out.stride, c.out.distance, type, c.batch,
                                  &work_size));
  const Precision& p = *c.precision;
  return OK(cufftXtMakePlanMany(plan, rank, c.n.data(), inembed64, c.in.stride, c.in.distance,
                                c.in.parts == 1 ? p.real : p.complex, onembed64, c.out.stride,
                                c.out.distance, c.out.parts == 1 ? p.real : p.complex, c.batch,
                                &work_size, p.complex));
}

cufftResult execute(const Case& c, cufftHandle plan, void* in, void* out) {
  if (c.precision->bytes == 2 || below(3) == 0) return cufftXtExec(plan, in, out, c.direction);
  switch (type_of(c)) {
    case CUFFT_C2C:
      return cufftExecC2C(plan, (float2*)in, (float2*)out, c.direction);
    case CUFFT_R2C:
      return cufftExecR2C(plan, (float*)in, (float2*)out);
    case CUFFT_C2R:
      return cufftExecC2R(plan, (float2*)in, (float*)out);
    case CUFFT_Z2Z:
      return cufftExecZ2Z(plan, (double2*)in, (double2*)out, c.direction);
    case CUFFT_D2Z:
      return cufftExecD2Z(plan, (double*)in, (double2*)out);
    default:
      return cufftExecZ2D(plan, (double2*)in, (double*)out);
  }
}

/// All bits set, which is NaN in every precision, so a gap that is read spoils the result.
constexpr unsigned char kGap = 0xff;

size_t bytes_of(const Case& c, const Side& side) {
  return (side.place(c.batch * product(side.counts) - 1) + 1) * side.parts * c.precision->bytes;
}

void put(const Case& c, const Side& side, const Values& values, Bytes& bytes) {
  for (size_t index = 0; index < values.size(); ++index) {
    unsigned char* at = &bytes[side.place(index) * side.parts * c.precision->bytes];
    c.precision->put(at, values[index].real());
    if (side.parts == 2) c.precision->put(at + c.precision->bytes, values[index].imag());
  }
}

Values get(const Case& c, const Side& side, const Bytes& bytes) {
  Values values(c.batch * product(side.counts));
  for (size_t index = 0; index < values.size(); ++index) {
    const unsigned char* at = &bytes[side.place(index) * side.parts * c.precision->bytes];
    values[index] = {c.precision->get(at),
                     side.parts == 2 ? c.precision->get(at + c.precision->bytes) : 0};
  }
  return values;
}

void run(const Case& c, cudaStream_t stream, bool promises_more) {
  const bool is_to_real = c.out.parts == 1;
  Values signal = random_values(c.batch * product(c.n), c.in.parts != c.out.parts);
  Bytes before(std::max(bytes_of(c, c.in), c.is_in_place ? bytes_of(c, c.out) : 0), kGap);
  put(c, c.in, is_to_real ? halved(transformed(signal, c.n, CUFFT_FORWARD), c.n.back()) : signal,
      before);
  Values wanted = is_to_real ? signal : transformed(get(c, c.in, before), c.n, c.direction);
  if (c.in.parts == 1) wanted = halved(wanted, c.n.back());
  if (is_to_real) {
    for (Complex& value : wanted) value *= product(c.n);
  }

  cufftHandle plan;
  size_t work_size = 0;
  if (!make_plan(c, plan, work_size)) return;
  const OnDevice<unsigned char> area(work_size), input(before),
      apart(Bytes(bytes_of(c, c.out), kGap));
  const OnDevice<unsigned char>& output = c.is_in_place ? input : apart;
  if (work_size != 0) OK(cufftSetWorkArea(plan, area.data()));
  OK(cufftSetStream(plan, stream));
  const bool is_captured = below(6) == 0;
  if (is_captured) OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  OK(execute(c, plan, input.data(), output.data()));
  if (is_captured) {
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    OK(cudaStreamEndCapture(stream, &graph));
    EXPECT(input.read() == before);
    OK(cudaGraphInstantiate(&executable, graph, 0));
    OK(cudaGraphLaunch(executable, stream));
    OK(cudaStreamSynchronize(stream));
    OK(cudaGraphExecDestroy(executable));
    OK(cudaGraphDestroy(graph));
  }
  Bytes after = output.read();
  OK(cufftDestroy(plan));

  expect_near(get(c, c.out, after), wanted, c.precision->tolerance);
  if (c.is_in_place) return;
  // NVIDIA's library may use the input of a real transform as room to work.
  if (promises_more || c.in.parts == c.out.parts) EXPECT(input.read() == before);
  const size_t element = c.out.parts * c.precision->bytes;
  for (size_t index = 0; index < wanted.size(); ++index)
    std::memset(&after[c.out.place(index) * element], kGap, element);
  if (promises_more) EXPECT(after == Bytes(after.size(), kGap));
}

/// Too long for the definition, but the spectrum of a few impulses is known.
void long_lines(int n, int batch) {
  std::sprintf(current_case, "%d lines of %d", batch, n);
  std::vector<double> signal(size_t(n) * batch);
  Values wanted;
  for (int line = 0; line < batch; ++line) {
    const long long a = below(n / 2), b = n / 2 + below(n / 2);
    signal[line * n + a] = 1;
    signal[line * n + b] = 2;
    for (long long k = 0; k <= n / 2; ++k)
      wanted.push_back(std::polar(1.0, -2 * M_PI * (k * a % n) / n) +
                       std::polar(2.0, -2 * M_PI * (k * b % n) / n));
  }
  const OnDevice<double> input(signal);
  const OnDevice<Complex> output(wanted.size());
  cufftHandle plan;
  OK(cufftPlan1d(&plan, n, CUFFT_D2Z, batch));
  OK(cufftExecD2Z(plan, input.data(), output.data<double2>()));
  expect_near(output.read(), wanted, kDoubleTolerance);
  OK(cufftDestroy(plan));
}

int main(int argc, char** argv) {
  random_state = argc > 1 ? std::atoll(argv[1]) : 1;
  const bool promises_more = is_on_cpu();
  // NVIDIA's library takes long to plan.
  const int calls = argc > 2 ? std::atoi(argv[2]) : promises_more ? 2000 : 100;
  cudaStream_t stream;
  OK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  for (int number = 0; number < calls; ++number) {
    const Case c = random_case();
    describe(c, number);
    run(c, stream, promises_more);
  }
  long_lines(1 << 18, 3);
  long_lines(10007, 21);
  OK(cudaStreamDestroy(stream));
  return finish();
}
