#ifndef RECLAIM_BASE_RECURSION_H_
#define RECLAIM_BASE_RECURSION_H_

#include <coroutine>
#include <cstdlib>
#include <utility>

namespace reclaim {

namespace internal {
struct RecursionFrame {
  std::coroutine_handle<> self;
  RecursionFrame* caller = nullptr;
  RecursionFrame** top = nullptr;
};
}  // namespace internal

// The result of a function that recurses on the heap, so that input may nest deeper than the stack
// allows. Call another such function with `co_await`, and start the outermost with `Run()`.
//
//   Recursive<int> Depth(Node* n) {
//     if (n == nullptr) co_return 0;
//     const int below = co_await Depth(n->next);
//     co_return below + 1;
//   }
//
// Keep each `co_await` a statement or an initializer of its own: GCC 12 miscompiles some that stand
// inside larger expressions.
template <typename T>
class [[nodiscard]] Recursive {
 public:
  // The language fixes these names.
  // NOLINTBEGIN(readability-identifier-naming)
  struct promise_type : internal::RecursionFrame {
    Recursive get_return_object() {
      self = std::coroutine_handle<promise_type>::from_promise(*this);
      return Recursive(this);
    }
    std::suspend_always initial_suspend() { return {}; }
    std::suspend_always final_suspend() noexcept {
      *top = caller;
      return {};
    }
    void return_value(T value) { result = std::move(value); }
    void unhandled_exception() { std::abort(); }
    T result{};
  };

  bool await_ready() const { return false; }
  template <typename Promise>
  void await_suspend(std::coroutine_handle<Promise> caller) {
    promise_->caller = &caller.promise();
    promise_->top = caller.promise().top;
    *promise_->top = promise_;
  }
  T await_resume() { return std::move(promise_->result); }
  // NOLINTEND(readability-identifier-naming)

  Recursive(Recursive&& other) noexcept : promise_(std::exchange(other.promise_, nullptr)) {}
  ~Recursive() {
    if (promise_ != nullptr) promise_->self.destroy();
  }

  T Run() && {
    internal::RecursionFrame* top = promise_;
    promise_->top = &top;
    while (top != nullptr) top->self.resume();
    promise_->top = nullptr;
    return std::move(promise_->result);
  }

 private:
  explicit Recursive(promise_type* promise) : promise_(promise) {}
  promise_type* promise_;
};

}  // namespace reclaim

#endif  // RECLAIM_BASE_RECURSION_H_
