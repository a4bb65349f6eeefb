// Seeded random groups of collectives, sends and receives, against plain loops.
//
//     random_calls [SEED [GROUPS [one_thread | threads | processes RANKS]]]
//
// On the CPU, and on one or two GPUs, every bit must be the reference's. More GPUs reduce in an
// order of their own, so a float may then be off by 2^(ranks + 2) units in the last place of 1.
#include <string>

#include "ranks.h"
#include "reference.h"

struct Rank {
  int number;
  int device;
  ncclComm_t comm;
  cudaStream_t streams[2];
};

/// One allocation holds the input and the output, with bytes around them that must not change.
struct Buffers {
  Bytes expected;
  unsigned char* start;
  const void* input;
  void* output;
  unsigned char* scalar;
};

Call draw_call(std::mt19937& random, int ranks, bool is_cpu) {
  int version = 0;
  OK(ncclGetVersion(&version));
  Call call{};
  do {
    call.kind = static_cast<Kind>(random() % 3 == 0 ? random() % 3 : random() % kKinds);
  } while (call.kind >= kAlltoAll && call.kind <= kScatter && !is_cpu &&
           version < NCCL_VERSION(2, 28, 0));
  int major = 0;
  OK(cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, 0));
  call.type = static_cast<ncclDataType_t>(random() %
                                          (is_cpu || major >= 9 ? ncclNumTypes : ncclFloat8e4m3));
  call.op = random() % (kDeviceScalar + 1);
  // With one rank, NVIDIA's library refuses to scale 8-bit floats.
  if (!is_cpu && ranks == 1 && call.type >= ncclFloat8e4m3) call.op %= ncclAvg;
  call.ranks = ranks;
  call.root = random() % ranks;
  // The largest do not fit in the buffers between ranks.
  const size_t limits[] = {2, 5, 5, 40, 40, 40, 700, 700, 700, 9000};
  call.count = random() % limits[random() % std::size(limits)];
  if (random() % 25 == 0 && kTypes[call.type].bytes >= 4)
    call.count += 300000 / kTypes[call.type].bytes * (call.kind == kAllReduce ? ranks : 1);
  call.offset = random() % 4;
  call.is_in_place = random() % 2 == 0 && call.kind != kShift && (is_cpu || call.kind != kAlltoAll);
  call.is_in_place |= call.kind == kBcast;
  call.seed = random();
  return call;
}

Buffers prepare(const Call& call, int rank) {
  constexpr size_t kMargin = 32;
  const Bytes input = call.input(rank), output = expected_output(call, rank);
  size_t input_at = kMargin + call.offset * kTypes[call.type].bytes;
  size_t output_at = input_at + (call.is_in_place ? 0 : input.size() + kMargin);
  if (call.is_in_place && (call.kind == kAllGather || call.kind == kGather))
    input_at += rank * call.block();
  if (call.is_in_place && (call.kind == kReduceScatter || call.kind == kScatter))
    output_at += rank * call.block();

  Bytes image(std::max(input_at + input.size(), output_at + output.size()) + kMargin, 0xA5);
  std::copy(input.begin(), input.end(), image.begin() + input_at);
  unsigned char* const start = upload(image);
  std::copy(output.begin(), output.end(), image.begin() + output_at);
  return {image, start, call.input_bytes(rank) == 0 ? nullptr : start + input_at,
          output.empty() ? nullptr : start + output_at, upload(call.scalar(rank))};
}

void issue(const Call& call, const Rank& rank, const Buffers& buffers, cudaStream_t stream) {
  const void* const in = buffers.input;
  void* const out = buffers.output;
  const size_t count = call.count;
  const ncclDataType_t type = call.type;
  ncclComm_t comm = rank.comm;
  auto op = static_cast<ncclRedOp_t>(call.op);
  if (call.op == kHostScalar) {
    OK(ncclRedOpCreatePreMulSum(&op, call.scalar(rank.number).data(), type, ncclScalarHostImmediate,
                                comm));
  } else if (call.op == kDeviceScalar) {
    OK(ncclRedOpCreatePreMulSum(&op, buffers.scalar, type, ncclScalarDevice, comm));
  }
  // clang-format off
  switch (call.kind) {
    case kAllReduce: OK(ncclAllReduce(in, out, count, type, op, comm, stream)); break;
    case kReduceScatter: OK(ncclReduceScatter(in, out, count, type, op, comm, stream)); break;
    case kReduce: OK(ncclReduce(in, out, count, type, op, call.root, comm, stream)); break;
    case kBroadcast: OK(ncclBroadcast(in, out, count, type, call.root, comm, stream)); break;
    case kBcast: OK(ncclBcast(out, count, type, call.root, comm, stream)); break;
    case kAllGather: OK(ncclAllGather(in, out, count, type, comm, stream)); break;
    case kAlltoAll: OK(ncclAlltoAll(in, out, count, type, comm, stream)); break;
    case kGather: OK(ncclGather(in, out, count, type, call.root, comm, stream)); break;
    case kScatter: OK(ncclScatter(in, out, count, type, call.root, comm, stream)); break;
    default:
      OK(ncclRecv(out, count, type, (rank.number + call.ranks - call.root) % call.ranks, comm, stream));
      OK(ncclSend(in, count, type, (rank.number + call.root) % call.ranks, comm, stream));
  }
  // clang-format on
  if (call.op >= kHostScalar) OK(ncclRedOpDestroy(op, comm));
}

void compare(const Call& call, int rank, const Buffers& buffers, bool is_exact) {
  const Type& type = kTypes[call.type];
  const Bytes got = download(buffers.start, buffers.expected.size());
  const double tolerance = std::ldexp(1, call.ranks + 2 - type.fraction_bits);
  for (size_t at = 0; at < got.size(); at += type.bytes) {
    const unsigned char* const wanted = &buffers.expected[at];
    if (std::memcmp(&got[at], wanted, type.bytes) == 0) continue;
    if (type.load != nullptr && call.reduces()) {
      // The larger of two zeros may have either sign.
      const double error = std::abs(type.load(&got[at]) - type.load(wanted));
      if (error <= (is_exact ? 0 : tolerance)) continue;
    }
    FAIL("rank %d, byte %zu: kind %d, type %d, op %d, count %zu, root %d, in place %d", rank, at,
         call.kind, call.type, call.op, call.count, call.root, call.is_in_place);
    break;
  }
  OK(cudaFree(buffers.start));
  OK(cudaFree(buffers.scalar));
}

/// `own` are the ranks that this thread drives.
void run_groups(std::vector<Rank> own, int ranks, unsigned seed, int groups) {
  const bool is_cpu = on_cpu();
  const auto for_ranks = [&](const std::function<void(const Rank&, size_t)>& body) {
    for (size_t i = 0; i < own.size(); ++i) {
      OK(cudaSetDevice(own[i].device));
      body(own[i], i);
    }
  };
  for_ranks([&](const Rank&, size_t i) {
    for (cudaStream_t& stream : own[i].streams) stream = new_stream();
  });
  std::mt19937 random(seed);
  for (int group = 0; group < groups; ++group) {
    std::vector<Call> calls(1 + random() % 3);
    for (Call& call : calls) call = draw_call(random, ranks, is_cpu);
    const bool is_captured = random() % 4 == 0, is_one_group = random() % 2 == 0;
    std::vector<std::vector<Buffers>> buffers(own.size());
    for_ranks([&](const Rank& rank, size_t i) {
      for (const Call& call : calls) buffers[i].push_back(prepare(call, rank.number));
    });

    for_ranks([&](const Rank& rank, size_t) {
      if (is_captured)
        OK(cudaStreamBeginCapture(rank.streams[0], cudaStreamCaptureModeThreadLocal));
    });
    if (is_one_group) OK(ncclGroupStart());
    for (size_t c = 0; c < calls.size(); ++c) {
      const bool needs_group = own.size() > 1 || calls[c].kind == kShift;
      if (needs_group) OK(ncclGroupStart());
      // The ranks need not choose their streams alike, nor have their devices current.
      for (size_t i = 0; i < own.size(); ++i) {
        const int stream = is_captured ? 0 : (calls[c].seed >> own[i].number % 32) & 1;
        issue(calls[c], own[i], buffers[i][c], own[i].streams[stream]);
      }
      if (needs_group) OK(ncclGroupEnd());
    }
    if (is_one_group) OK(ncclGroupEnd());
    std::vector<cudaGraphExec_t> graphs(own.size());
    for_ranks([&](const Rank& rank, size_t i) {
      if (!is_captured) return;
      cudaGraph_t graph = nullptr;
      OK(cudaStreamEndCapture(rank.streams[0], &graph));
      OK(cudaGraphInstantiate(&graphs[i], graph, 0));
      OK(cudaGraphDestroy(graph));
    });
    for_ranks([&](const Rank& rank, size_t i) {
      if (is_captured) OK(cudaGraphLaunch(graphs[i], rank.streams[1]));
    });

    for_ranks([&](const Rank& rank, size_t i) {
      for (cudaStream_t stream : rank.streams) OK(cudaStreamSynchronize(stream));
      if (is_captured) OK(cudaGraphExecDestroy(graphs[i]));
      for (size_t c = 0; c < calls.size(); ++c)
        compare(calls[c], rank.number, buffers[i][c], is_cpu || ranks <= 2);
    });
  }
  for_ranks([&](const Rank& rank, size_t) {
    OK(ncclCommDestroy(rank.comm));
    for (cudaStream_t stream : rank.streams) OK(cudaStreamDestroy(stream));
  });
}

int main(int count, char** arguments) {
  const unsigned seed = count > 1 ? std::atoi(arguments[1]) : 1;
  const int groups = count > 2 ? std::atoi(arguments[2]) : 150;
  const std::string mode = count > 3 ? arguments[3] : "one_thread";
  const int ranks = mode == "processes" && count > 4 ? std::atoi(arguments[4]) : device_count();
  const auto run_rank = [&](int number, const ncclUniqueId& id) {
    Rank rank{number};
    OK(cudaGetDevice(&rank.device));
    OK(ncclCommInitRank(&rank.comm, ranks, id, number));
    run_groups({rank}, ranks, seed, groups);
  };
  if (mode == "processes") {
    in_processes(ranks, run_rank);
  } else if (mode == "threads") {
    in_threads(ranks, run_rank);
  } else {
    std::vector<ncclComm_t> comms(ranks);
    OK(ncclCommInitAll(comms.data(), ranks, nullptr));
    std::vector<Rank> all;
    for (int number = 0; number < ranks; ++number) all.push_back({number, number, comms[number]});
    run_groups(all, ranks, seed, groups);
  }
  return verdict();
}
