/* Runs in the signal handler, and holds it. */
#include "collector/signals.h"

#include "collector/meter.h"
#include "collector/probes.h"
#include "common/analysis.h"

/* CPU time in one pause, after which a high rate is given up until its end. */
#define LONG_PAUSE (NS_PER_SECOND / 10)

struct process process;
THREAD_LOCAL struct thread *this_thread;
const struct probe *probes[PROBES_MAX + 2]; /* with that of the regions */

static struct claim {
    int number;
    bool held;
    /* A handler may be reading one version while the next is written. */
    struct disposition program[2];
    unsigned version;
} claims[] = {{.number = SIGURG}, {.number = SIGSTKFLT}};

static int current;

struct sample {
    struct thread *thread;
    enum sample_source source;
    const siginfo_t *signal;
    const mcontext_t *registers;
};

static bool is_a_probes(const struct sample *sample)
{
    for (const struct probe **probe = probes; sample->source == SOURCE_PERF && *probe; probe++)
        if ((*probe)->signalled && (*probe)->signalled(sample->thread, sample->signal, sample->registers))
            return true;
    return false;
}

static void take_sample(void *argument)
{
    const struct sample *sample = argument;
    struct thread *thread = sample->thread;
    if (is_a_probes(sample))
        return;
    if (sample->source == SOURCE_TICK)
        TELL_PROBES(checkpoint, thread);
    uint64_t now = sys_time_of_day(), weight = meter_weigh(thread, sample->source, now);
    if (weight) {
        unwind(sample->registers, thread->stack, thread->origin, &thread->path);
        if (probes[0])
            unwind_mark_overhead(sample->registers, &thread->path);
        record_sample(&thread->memo, thread->slot, thread->owns_slot, &thread->path, now, weight);
        stopwatch_refine();
        TELL_PROBES(sampled, thread, now, weight);
        /* However slow unwinding is, the program keeps half the time. */
        if (thread->path.lookups > 4)
            thread->meter.rest_until = 2 * sys_time_of_day() - now;
    }
    if (sample->source != SOURCE_TICK)
        return;
    if (thread->meter.paused_of_late > LONG_PAUSE && thread->meter.mark.word & RAW_PAUSED &&
        thread->timers.signal == LOAD(&current))
        timers_rest(&thread->timers);
    else
        timers_update(thread);
}

static struct claim *claim_of(int number)
{
    return &claims[number != claims[0].number];
}

static struct disposition program_disposition(const struct claim *claim)
{
    return claim->program[LOAD(&claim->version) % 2];
}

static bool has_handler(struct disposition disposition)
{
    return disposition.handler != SIG_DFL && disposition.handler != SIG_IGN;
}

static void handle(int number, siginfo_t *signal, void *context);

static void install(const struct claim *claim)
{
    struct disposition program = program_disposition(claim);
    bool interrupts =
        claim->number != LOAD(&current) && has_handler(program) && !(program.flags & SA_RESTART);
    struct disposition ours = {.action = handle,
                               .flags =
                                   SA_SIGINFO | SA_ONSTACK | ARCH_SA_RESTORER | (interrupts ? 0 : SA_RESTART),
                               .restorer = sys_signal_restorer,
                               .mask = ALL_SIGNALS};
    SYS(rt_sigaction, claim->number, &ours, 0, sizeof ours.mask);
}

static void take(struct claim *claim)
{
    if (EXCHANGE(&claim->held, true))
        return;
    SYS(rt_sigaction, claim->number, 0, &claim->program[0], sizeof(uint64_t));
    install(claim);
    STORE(&current, claim->number);
}

/* Each thread follows at its next sample. */
static void step_aside(void)
{
    take(&claims[1]);
    install(&claims[0]);
}

/* The program has the signal blocked, perhaps to wait for it: block it in earnest and send it again. */
static void leave_pending(int number, const siginfo_t *signal, uint64_t *mask)
{
    step_aside();
    *mask |= SIGNAL_BIT(number);
    this_thread->feigned_mask &= ~SIGNAL_BIT(number);
    if (signal->si_code == SI_TKILL)
        SYS(tgkill, SYS(getpid), SYS(gettid), number);
    else
        SYS(kill, SYS(getpid), number);
    if (process_is_measured()) {
        timers_update(this_thread);
        TELL_PROBES(checkpoint, this_thread);
    }
}

static void act_for_program(int number, siginfo_t *signal, ucontext_t *context, uint64_t mask)
{
    struct disposition program = program_disposition(claim_of(number));
    if (has_handler(program)) {
        if (program.flags & SA_RESETHAND)
            signals_exchange(number, &(struct disposition){}, nullptr);
        sys_mask(SIG_SETMASK, mask | program.mask | (program.flags & SA_NODEFER ? 0 : SIGNAL_BIT(number)));
        program.action(number, signal, context);
    } else if (program.handler == SIG_DFL && number != SIGURG) {
        SYS(rt_sigaction, number, &program, 0, sizeof mask);
        SYS(tgkill, SYS(getpid), SYS(gettid), number);
    }
}

static void handle(int number, siginfo_t *signal, void *argument)
{
    ucontext_t *context = argument;
    uint64_t *mask = (uint64_t *)&context->uc_sigmask;
    struct thread *thread = this_thread;
    struct sample sample = {thread, timers_source(signal), signal, &context->uc_mcontext};
    int signal_before = thread ? thread->timers.signal : 0;

    if (sample.source == SOURCE_NONE && thread && thread->feigned_mask & SIGNAL_BIT(number))
        leave_pending(number, signal, mask);
    else if (sample.source == SOURCE_NONE)
        act_for_program(number, signal, context, *mask);
    else if (thread && !thread->paused && !LOAD(&process.ended))
        sys_call_on_stack(&sample, take_sample, thread_work_stack(thread));

    if (thread && thread->timers.signal && thread->timers.signal != signal_before) {
        thread->feigned_mask |= *mask & SIGNAL_BIT(thread->timers.signal);
        *mask &= ~SIGNAL_BIT(thread->timers.signal);
    }
}

void signals_init(void)
{
    take(&claims[0]);
    if (has_handler(claims[0].program[0]))
        step_aside();
}

int signals_current(void)
{
    return LOAD(&current);
}

bool signals_is_claimed(int number)
{
    return claim_of(number)->number == number && LOAD(&claim_of(number)->held);
}

void signals_exchange(int number, const struct disposition *wanted, struct disposition *previous)
{
    struct claim *claim = claim_of(number);
    if (previous)
        *previous = program_disposition(claim);
    if (!wanted)
        return;
    /* The child of vfork has dispositions of its own, and no timers, but its parent's memory. */
    if (!process_is_measured()) {
        SYS(rt_sigaction, number, wanted, 0, sizeof wanted->mask);
        return;
    }
    claim->program[(claim->version + 1) % 2] = *wanted;
    STORE(&claim->version, claim->version + 1);
    if (number == SIGURG && (has_handler(*wanted) || signals_current() != SIGURG))
        step_aside();
}

void signals_unblock(struct thread *thread)
{
    uint64_t ours = SIGNAL_BIT(signals_current());
    thread->feigned_mask |= sys_mask(SIG_UNBLOCK, ours) & ours;
}
