#include "viewer/work/background.hpp"

#include <new>

#include "cli/output.hpp"

namespace glconv::viewer {

void Background::start(Worker& worker, Topic topic, std::function<Job()> work) {
  newest_[topic] = ++started_;
  worker.submit([this, topic, work = std::move(work), number = started_] {
    Job use_result;
    std::string fault;
    try {
      use_result = work();
    } catch (const std::bad_alloc&) {
      fault = "there is not enough memory";
    } catch (const std::exception& error) {
      fault = cli::message_for(error);
    }
    post([this, topic, number, fault, use_result = std::move(use_result)] {
      if (newest_[topic] == number) newest_.erase(topic);
      fault.empty() ? messages_.clear(topic) : messages_.fault(topic, fault);
      if (use_result) use_result();
    });
  });
}

void Background::post(Job job) {
  {
    const std::lock_guard lock(mutex_);
    posted_.push_back(std::move(job));
  }
  wake_();
}

bool Background::deliver() {
  std::vector<Job> jobs;
  {
    const std::lock_guard lock(mutex_);
    jobs.swap(posted_);
  }
  for (const Job& job : jobs) job();
  return !jobs.empty();
}

}  // namespace glconv::viewer
