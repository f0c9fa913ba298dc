// All the ways in which a task gets its data. Prints a line for each.
#include <cstdint>
#include <cstdio>
#include <omp.h>
#include <string>

struct alignas(256) Aligned {
    long value;
};

struct Large {
    long values[4000];
};

static long total;

static void add(long amount)
{
    __atomic_fetch_add(&total, amount, __ATOMIC_RELAXED);
}

static void report(const char *name)
{
#pragma omp taskwait
    std::printf("%s %ld\n", name, total);
    total = 0;
}

static void copies(bool deferred)
{
    std::string text(100, 'x');
    Large large = {};
    large.values[3999] = 7;
#pragma omp task if (deferred) firstprivate(text, large)
    add(text.size() + large.values[3999]);
    long a = 1, b = 2, c = 3, d = 4, e = 5;
#pragma omp task if (deferred) priority(1) firstprivate(a, b, c, d, e)
    add(a + b + c + d + e);
#pragma omp task if (deferred)
    add(1000);
    text.clear();
    report("copies");
}

static void alignment(bool deferred)
{
#ifndef __clang__
    Aligned aligned = {5};
#pragma omp task if (deferred) firstprivate(aligned)
    {
        volatile auto address = reinterpret_cast<std::uintptr_t>(&aligned);
        add(aligned.value + address % alignof(Aligned));
    }
    report("alignment");
#endif
}

static void loops(bool deferred)
{
    long sum = 0, last = 0;
    std::string text(100, 'x');
#pragma omp taskloop if (deferred) num_tasks(4) lastprivate(last)
    for (long i = 0; i < 100; i++)
        add(last = i);
    volatile unsigned long long ten = 10;
#pragma omp taskloop if (deferred) num_tasks(4) firstprivate(text) nogroup
    for (unsigned long long i = 0; i < ten; i++)
        add(text.size() * i);
#pragma omp taskloop num_tasks(50) reduction(+ : sum)
    for (int i = 0; i < 1000; i++)
        sum += i;
#pragma omp taskloop num_tasks(2) reduction(+ : sum) firstprivate(text)
    for (int i = 0; i < 4; i++)
        sum += text.size();
#pragma omp taskgroup task_reduction(+ : sum)
    for (int i = 0; i < 3; i++) {
#pragma omp task in_reduction(+ : sum)
        sum += 1000000;
    }
    add(sum + last);
    report("loops");
}

static void dependences()
{
    long x = 1;
#pragma omp task shared(x) depend(out : x)
    x += 2;
#pragma omp task shared(x) depend(inout : x) if (0)
    x *= 5;
#pragma omp task shared(x) depend(inout : x)
    x -= 1;
#pragma omp taskwait depend(in : x)
    add(x);
    report("dependences");
}

static void detached()
{
    std::string text(100, 'x');
    omp_event_handle_t own, with_copy, late;
#pragma omp task detach(own)
    add(1), omp_fulfill_event(own);
#pragma omp task detach(with_copy) firstprivate(text)
    add(text.size()), omp_fulfill_event(with_copy);
#pragma omp task detach(late)
    add(1000);
    omp_fulfill_event(late);
    report("detached");
}

int main()
{
#pragma omp parallel num_threads(2)
#pragma omp single
    {
        for (bool deferred : {true, false}) {
            copies(deferred);
            alignment(deferred);
            loops(deferred);
        }
        dependences();
        detached();
    }
}
