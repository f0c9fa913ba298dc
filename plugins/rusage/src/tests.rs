use tactus_sdk::metric::{Base, Mode};

use super::*;

fn metric(token: &str) -> Metric {
    Rusage.metrics(token).unwrap().remove(0)
}

#[test]
fn names_are_read_in_any_case_and_given_in_lower_case() {
    assert_eq!(metric("RU_Utime").name, "ru_utime");
    assert_eq!(Rusage.metrics("ALL").unwrap().len(), 16);
    let error = Rusage.metrics("ru_time").unwrap_err().to_string();
    assert!(error.starts_with("ru_time is not a field"), "{error}");
}

#[test]
fn units_and_modes_are_score_ps() {
    let shape = |name| {
        let Metric { unit, base, exponent, mode, .. } = metric(name);
        (unit, base, exponent, mode)
    };
    assert_eq!(shape("ru_stime"), ("s".into(), Base::Decimal, -6, Mode::AccumulatedStart));
    assert_eq!(shape("ru_maxrss"), ("Bytes".into(), Base::Binary, 10, Mode::AbsoluteNext));
    assert_eq!(shape("ru_idrss"), ("Bytes".into(), Base::Binary, 10, Mode::AccumulatedStart));
    assert_eq!(shape("ru_nvcsw"), ("#".into(), Base::Decimal, 0, Mode::AccumulatedStart));
}

#[test]
fn each_name_gets_its_own_field() {
    // SAFETY: The struct holds only integers.
    let mut usage: libc::rusage = unsafe { std::mem::zeroed() };
    usage.ru_utime = libc::timeval { tv_sec: 3, tv_usec: 5 };
    usage.ru_stime = libc::timeval { tv_sec: 0, tv_usec: 7 };
    let mut expected = vec![("ru_utime", 3_000_005), ("ru_stime", 7)];
    macro_rules! number {
        ($($field:ident)*) => {$(
            usage.$field = 100 + expected.len() as libc::c_long;
            expected.push((stringify!($field), usage.$field as u64));
        )*};
    }
    number!(ru_maxrss ru_ixrss ru_idrss ru_isrss ru_minflt ru_majflt ru_nswap ru_inblock);
    number!(ru_oublock ru_msgsnd ru_msgrcv ru_nsignals ru_nvcsw ru_nivcsw);
    let named: Vec<_> = FIELDS.iter().map(|it| it.name).zip(fields::values(&usage)).collect();
    assert_eq!(named, expected);
}

#[test]
fn a_reader_counts_only_its_own_thread() {
    let nap = || (0..50).for_each(|_| std::thread::sleep(std::time::Duration::from_micros(200)));
    let mut reader = Rusage.reader().unwrap();
    reader.add(&metric("ru_nswap")).unwrap();
    reader.add(&metric("ru_nvcsw")).unwrap();
    let [mut before, mut between, mut after] = [[9; 2]; 3];
    reader.read(&mut before);
    std::thread::spawn(nap).join().unwrap();
    reader.read(&mut between);
    nap();
    reader.read(&mut after);
    assert!(between[1] - before[1] < 25 && after[1] - between[1] >= 25, "{between:?} {after:?}");
    assert_eq!(after[0], 0);
}
