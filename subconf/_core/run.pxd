# The Cython side of csrc/base/run.h. A wrapper calls a kernel like this:
#     cdef sc_run run
#     begin(&run, threads)
#     with nogil:
#         kernel(&run, ...)
#     finish(&run)
from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport int64_t


cdef extern from "base/run.h" nogil:
    ctypedef enum sc_status:
        SC_OK, SC_INTERRUPTED, SC_NO_MEMORY, SC_GAVE_UP
    ctypedef struct sc_run:
        pass
    ctypedef struct sc_list:
        void *items
        int64_t count
    ctypedef int (*sc_poll)() noexcept nogil
    void sc_run_init(sc_run *run, int threads, sc_poll poll)
    sc_status sc_outcome(sc_run *run)


cdef inline int _poll() except -1 with gil:
    """Raise if the user has pressed Ctrl-C, or if this thread's work has been cancelled."""
    PyErr_CheckSignals()
    from subconf._core.runtime import check_cancelled
    check_cancelled()
    return 0


cdef inline void begin(sc_run *run, int threads) noexcept:
    # An exception in _poll stays pending on this thread until finish() passes it on.
    sc_run_init(run, threads, <sc_poll> <void *> _poll)


cdef inline int finish(sc_run *run) except -1:
    """Raise what stopped the run. Returns 1 if the kernel gave up within its budget, else 0."""
    if sc_outcome(run) == SC_INTERRUPTED:
        return -1
    if sc_outcome(run) == SC_NO_MEMORY:
        from subconf.errors import OutOfMemory
        raise OutOfMemory("there is not enough memory for this request")
    return sc_outcome(run) == SC_GAVE_UP
