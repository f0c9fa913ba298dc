//! C++'s two spellings, and its standard library.

use super::{excludes, regions};
use crate::filter::{Subject, Verdict, escape, is_standard_library};

/// Functions as Score-P 8.4's GCC plugin and `c++filt` name them.
const NAMES: &str = "\
virtual void ns::V::vv() | ns::V::vv()
ns::A::~A() | ns::A::~A()
int ns::A::m(int) const | ns::A::m(int) const
int ns::A::m(int) | ns::A::m(int)
static long int ns::A::s(long unsigned int, unsigned int) | ns::A::s(unsigned long, unsigned int)
ns::A& ns::A::operator+=(const ns::A&) | ns::A::operator+=(ns::A const&)
double& ns::A::operator[](size_t) | ns::A::operator[](unsigned long)
double& ns::A::operator[](int) | ns::A::operator[](int)
ns::A::operator int() const | ns::A::operator int() const
void ns::A::operator()(int) | ns::A::operator()(int)
bool ns::A::operator<(const ns::A&) const | ns::A::operator<(ns::A const&) const
void ns::A::r() && | ns::A::r() &&
int ns::f(int, const char*) | ns::f(int, char const*)
int ns::f(int, char*) | ns::f(int, char*)
int f(int, char*) | f(int, char*)
const char* ns::p(short int, long long unsigned int, char* const*, const volatile int*) | ns::p(short, unsigned long long, char* const*, int const volatile*)
void ns::td(Real_t*, size_t, int64_t) | ns::td(double*, unsigned long, long)
void ns::fp(int (*)(int), double (&)[3], double (*)[5]) | ns::fp(int (*)(int), double (&) [3], double (*) [5])
void ns::os(std::ostream&) | ns::os(std::basic_ostream<char, std::char_traits<char> >&)
void g(Eigen::VectorXd&) | g(Eigen::Matrix<double, -1, 1, 0, -1, 1>&)
void h(typename M::Row&, typename If<(M::N > 0), int>::type) [with M = Grid<2>] | void h<Grid<2> >(Grid<2>::Row&, If<((Grid<2>::N)>(0)), int>::type)
void run() [with P = exec::serial] | void run<exec::serial>()
void run() [with P = exec::list<int>] | void run<exec::list<int> >()
void ns::dots(int, ...) | ns::dots(int, ...)
void {anonymous}::anon(int) | (anonymous namespace)::anon(int)
T ns::t(T) [with T = int] | int ns::t<int>(int)
T ns::t(T) [with T = long int] | long ns::t<long>(long)
T ns::t(T) [with T = const char*] | char const* ns::t<char const*>(char const*)
T ns::t(T) [with T = A] | ns::A ns::t<ns::A>(ns::A)
void ns::u(const T&, T*) [with T = double; int K = 3] | void ns::u<double, 3>(double const&, double*)
void ns::u(const T&, T*) [with T = double; int K = 4] | void ns::u<double, 4>(double const&, double*)
void ns::var(R ...) [with R = {int, double}] | void ns::var<int, double>(int, double)
ns::B<T>::B() [with T = long int] | ns::B<long>::B()
ns::B<T>::B() [with T = int] | ns::B<int>::B()
void ns::B<T>::n(U, T) [with U = float; T = long int] | void ns::B<long>::n<float>(float, long)
static void ns::B<T>::z() [with T = long int] | ns::B<long>::z()
void ns::k() [with long unsigned int K = 4; bool X = true] | void ns::k<4ul, true>()
void ns::w(std::vector<T>&) [with T = int] | void ns::w<int>(std::vector<int, std::allocator<int> >&)
std::string ns::str(const std::string&, std::vector<int>&) | ns::str[abi:cxx11](std::__cxx11::basic_string<char, std::char_traits<char>, std::allocator<char> > const&, std::vector<int, std::allocator<int> >&)";

fn is_excluded(rule: &str, name: &str, mangled_name: &str) -> bool {
    excludes(&regions(&format!("EXCLUDE {rule}")), Subject { name, mangled_name, file: None })
}

#[test]
fn a_signature_in_one_spelling_matches_its_function_alone_in_the_other() {
    let pairs: Vec<_> = NAMES.lines().filter_map(|line| line.split_once(" | ")).collect();
    for rule in &pairs {
        for name in &pairs {
            for (ours, theirs) in [(rule.0, name.1), (rule.1, name.0)] {
                assert_eq!(
                    is_excluded(&escape(ours), theirs, "_Z"),
                    rule == name,
                    "{ours} on {theirs}"
                );
            }
        }
    }
}

#[test]
fn rules_as_users_type_them() {
    let (f, m) = ("ns::f(long, char const*)", "ns::B<long>::m(long)");
    for (rule, name, expected) in [
        (r"int\ ns::f(long\ int,\ const\ char*)", f, true),
        (r"int?ns::f(long?int,?const?char*)", f, true),
        (r"int*ns::f(long*int,*const*char*)", f, true),
        (r"int\ ns::f*", f, true),
        (r"*\ ns::f(*", f, true),
        (r"*f(*const\ char*", f, true),
        (r"Real_t&\ Domain::x*", "Domain::x(int)", true),
        (r"void*Calc*", "CalcForce(Domain&)", true),
        (r"*\ ns::t(*", "int ns::t<int>(int)", true),
        (r"T\ ns::B<T>::m*", m, true),
        (r"*B<long\ int>*", m, true),
        (r"ns::f*", "int ns::f(long int, const char*)", true),
        (r"*char\ const*", "int ns::f(long int, const char*)", true),
        (r"void\ *", f, false),
        (r"int\ f*", f, false),
        (r"ns::f", f, false),
        (r"[!n]*", f, false),
        (r"time\ step*", "step(int)", false),
        (r"int*face*", "surface(int)", false),
        (r"void\ g(Mesh)", "g(int)", false),
        (r"void\ ns::f*", "int ns::f(long int, const char*)", false),
    ] {
        assert_eq!(is_excluded(rule, name, "_Z"), expected, "{rule} on {name}");
    }
}

#[test]
fn functions_with_c_linkage() {
    assert!(is_excluded(r"int\ main(int,\ char**)", "main", "main"));
    assert!(is_excluded(r"int\ main(*", "main", "main"));
    assert!(is_excluded("main", "int main(int, char**)", "main"));
    let main = Subject { name: "int main()", mangled_name: "main", file: None };
    assert_eq!(regions("EXCLUDE main").verdict_as_written(main), Verdict::Included);
    assert!(!is_excluded("*(*", "main", "main"));
    assert!(!is_excluded(r"int\ ns::main()", "main", "main"));
}

#[test]
fn the_standard_library() {
    let own = "_ZSt4swapIiEvRT_S1_ _ZNKSt6vectorIiSaIiEE4sizeEv _ZNSaIiEC2Ev _ZNKRSt8optionalIiE5valueEv \
        _ZN9__gnu_cxx13new_allocatorIiEC2Ev _ZNSt3__14sortIPiEEvT_S2_ _ZThn16_NSdD1Ev _ZTv0_n24_NSoD0Ev \
        _ZZSt9call_onceIRFvvEJEEvRSt9once_flagOT_DpOT0_ENKUlvE_clEv _ZnwmPv _ZL18__gthread_active_pv";
    let users = "main _Z1fRSt6vectorIiSaIiEE _ZN2ns3strB5cxx11Ev _ZZ4mainENKUlSsE_clESs _ZN3Std1fEv \
        _ZN2ns1BISt6vectorIiSaIiEEE1mEv _ZN2ns3std1fEv _Znwm _ZThn8_N1A1fESs _Z";
    own.split(' ').for_each(|symbol| assert!(is_standard_library(symbol), "{symbol}"));
    users.split(' ').for_each(|symbol| assert!(!is_standard_library(symbol), "{symbol}"));
}
