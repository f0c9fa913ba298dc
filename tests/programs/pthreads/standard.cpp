#include <condition_variable>
#include <cstdio>
#include <memory>
#include <mutex>
#include <system_error>
#include <thread>

std::mutex mutex;
std::condition_variable changed;
int value;

__attribute__((noinline)) void produce(std::shared_ptr<int> given) {
    std::lock_guard<std::mutex> lock(mutex);
    value = *given;
    changed.notify_one();
}

int main() {
    auto given = std::make_shared<int>(7);
    std::unique_lock<std::mutex> lock(mutex);
    std::thread producer(produce, given);
    while (!value) changed.wait(lock);
    lock.unlock();
    producer.join();
    try {
        producer.join();
    } catch (const std::system_error &) {
        // The thread's copy of the pointer has been destroyed.
        std::printf("%d %ld\n", value, given.use_count());
    }
}
