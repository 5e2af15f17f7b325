// Ranks that are threads of one process, which start far sooner than MPI's.
#pragma once

#include <barrier>
#include <functional>
#include <thread>

#include <gtest/gtest.h>

#include "edgemill/ranks.h"

namespace edgemill::test {

class ThreadRanks final : public Ranks {
 public:
  static void run(int count, const std::function<void(Ranks&)>& work) {
    Shared shared{std::barrier(count), std::vector<const std::vector<std::string_view>*>(count)};
    std::vector<std::jthread> threads;
    threads.reserve(count);
    for (int rank = 0; rank < count; ++rank) {
      threads.emplace_back([&, rank] {
        ThreadRanks ranks(shared, rank);
        EXPECT_NO_THROW(work(ranks));
        shared.meeting.arrive_and_drop();
      });
    }
  }

  int rank() const override { return rank_; }
  int count() const override { return static_cast<int>(shared_.offers.size()); }
  std::int64_t bytes_sent() const override { return bytes_sent_; }

  std::vector<std::string> exchange(const std::vector<std::string_view>& to_each) override {
    shared_.offers[rank_] = &to_each;
    shared_.meeting.arrive_and_wait();
    std::vector<std::string> got;
    for (int other = 0; other < count(); ++other) {
      if (shared_.offers[other] != nullptr) got.emplace_back((*shared_.offers[other])[rank_]);
      if (other != rank_) bytes_sent_ += std::ssize(to_each[other]);
    }
    shared_.meeting.arrive_and_wait();
    shared_.offers[rank_] = nullptr;
    if (std::ssize(got) < count()) throw std::logic_error("a rank has ended");
    return got;
  }

 private:
  struct Shared {
    std::barrier<> meeting;
    std::vector<const std::vector<std::string_view>*> offers;
  };

  ThreadRanks(Shared& shared, int rank) : shared_(shared), rank_(rank) {}

  Shared& shared_;
  int rank_;
  std::int64_t bytes_sent_ = 0;
};

}  // namespace edgemill::test
