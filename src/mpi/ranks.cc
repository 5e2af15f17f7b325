// Every exchange starts with all the ranks swapping sizes. A rank that is done, or has failed, takes part in
// that once more and says so, which ends the others wherever they are. MPI itself ends them all if one is
// lost.
#include "edgemill/ranks.h"

#include <algorithm>
#include <array>
#include <thread>

#include <fmt/format.h>

#include "core/failure.h"
#include "core/stopwatch.h"
#include "core/wire.h"
#include "mpi/library.h"

namespace edgemill {
namespace {

using mpi::Handle;

class MpiRanks final : public Ranks {
 public:
  MpiRanks() : mpi_(mpi::load_library()) {
    constexpr int one_thread_at_a_time = 2;
    int provided = 0;
    mpi_.init_thread(nullptr, nullptr, one_thread_at_a_time, &provided);
    mpi_.comm_rank(mpi_.world, &rank_);
    mpi_.comm_size(mpi_.world, &count_);
  }
  ~MpiRanks() override { mpi_.finalize(); }

  int rank() const override { return rank_; }
  int count() const override { return count_; }
  std::int64_t bytes_sent() const override { return bytes_sent_; }

  std::vector<std::string> exchange(const std::vector<std::string_view>& to_each) override {
    if (!is_dismissed_) {
      const std::vector<std::int64_t> sizes = swap_sizes(sizes_of(to_each));
      is_dismissed_ = std::ranges::count(sizes, leaving) > 0;
      if (!is_dismissed_) return swap_bytes(to_each, sizes);
    }
    throw IoError(Problem{.what = "the ranks are out of step: one ended while another had more to do",
                          .fix =
                              "give all the same command; in a program, the hooks that have no vertex must "
                              "do the same on every rank"});
  }

  // Gives rank 0 the failure of the lowest rank that had one of its own, or else of any.
  std::optional<Failure> leave(const std::optional<Failure>& own) {
    if (!is_dismissed_) swap_sizes(std::vector(count_, leaving));
    const std::string bytes = to_wire(std::pair(is_dismissed_, own));
    std::vector<std::string_view> to_each(count_);
    to_each[0] = bytes;
    const std::vector<std::string> all = swap_bytes(to_each, swap_sizes(sizes_of(to_each)));
    std::optional<Failure> first;
    for (const std::string& report : rank_ == 0 ? all : std::vector<std::string>()) {
      auto [was_dismissed, failure] = from_wire<std::pair<bool, std::optional<Failure>>>(report);
      if (failure && !was_dismissed) return failure;
      if (!first) first = std::move(failure);
    }
    return first;
  }

 private:
  static constexpr std::int64_t leaving = -1;

  static std::vector<std::int64_t> sizes_of(const std::vector<std::string_view>& messages) {
    std::vector<std::int64_t> sizes(messages.size());
    std::ranges::transform(messages, sizes.begin(), &std::string_view::size);
    return sizes;
  }

  // MPI's own waiting spins, which would take a core from rank 0 while it loads or writes.
  void wait(Handle& request) const {
    constexpr double seconds_of_spinning = 0.005;
    std::array<std::int64_t, 16> status{};
    const Clock::time_point start = Clock::now();
    for (int is_done = 0; mpi_.test(&request, &is_done, status.data()) == 0 && is_done == 0;) {
      const double waited = seconds_since(start);
      waited < seconds_of_spinning
          ? std::this_thread::yield()
          : std::this_thread::sleep_for(std::chrono::duration<double>(std::min(waited / 50, 0.002)));
    }
  }

  std::vector<std::int64_t> swap_sizes(const std::vector<std::int64_t>& own) {
    constexpr int width = sizeof(std::int64_t);
    std::vector<std::int64_t> theirs(count_);
    Handle request = 0;
    mpi_.ialltoall(own.data(), width, mpi_.byte, theirs.data(), width, mpi_.byte, mpi_.world, &request);
    wait(request);
    bytes_sent_ += width * (count_ - 1);
    return theirs;
  }

  std::vector<std::string> swap_bytes(const std::vector<std::string_view>& to_each,
                                      const std::vector<std::int64_t>& sizes) {
    // MPI counts in ints.
    constexpr std::size_t longest = 1 << 30;
    std::vector<std::string> got(count_);
    std::vector<Handle> requests;
    const auto in_pieces = [&](auto start, auto* bytes, std::size_t size, int other) {
      for (std::size_t at = 0; at < size; at += longest)
        start(bytes + at, static_cast<int>(std::min(longest, size - at)), mpi_.byte, other, 0, mpi_.world,
              &requests.emplace_back());
    };
    got[rank_] = to_each[rank_];
    for (int step = 1; step < count_; ++step) {
      const int from = (rank_ + count_ - step) % count_;
      const int to = (rank_ + step) % count_;
      got[from].resize(sizes[from]);
      in_pieces(mpi_.irecv, got[from].data(), got[from].size(), from);
      in_pieces(mpi_.isend, to_each[to].data(), to_each[to].size(), to);
      bytes_sent_ += std::ssize(to_each[to]);
    }
    for (Handle& request : requests) wait(request);
    return got;
  }

  mpi::Library mpi_;
  int rank_ = 0;
  int count_ = 1;
  bool is_dismissed_ = false;
  std::int64_t bytes_sent_ = 0;
};

// With another launcher's library, each process would take itself for the only one.
void require_launcher(const Ranks& ranks) {
  for (const char* variable : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE"}) {
    const char* const started = std::getenv(variable);
    if (started == nullptr || started == std::to_string(ranks.count())) continue;
    throw UsageError(Problem{
        .what = fmt::format("{} ranks were started, but the MPI library sees {}", started, ranks.count()),
        .fix = "set EDGEMILL_MPI to the libmpi.so that belongs to this launcher"});
  }
}

}  // namespace

void with_mpi(const std::function<void(Ranks&)>& work) {
  MpiRanks ranks;
  std::optional<Failure> own;
  try {
    require_launcher(ranks);
    work(ranks);
  } catch (const std::exception&) {
    own = Failure::caught();
  }
  std::optional<Failure> failure = ranks.leave(own);
  if (!failure) return;
  // Only rank 0 knows what became of a load.
  if (own && !own->problems.back().outcome.empty())
    failure->problems.back().outcome = own->problems.back().outcome;
  failure->raise();
}

}  // namespace edgemill
