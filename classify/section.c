/* Collects the evidence of the current section, and makes findings of it when the section ends. */
#include "classify/section.h"

#include "base/str.h"
#include "classify/exit_evidence.h"
#include "classify/signature.h"

/* In lines: what a program says as it gives up. */
enum { LONGEST_COMPLAINT = 8 };

static bool has_class(const Evidence *evidence, const char *class) {
    return evidence->rule && evidence->rule->class && str_equal(evidence->rule->class->name, class);
}

static void forget_evidence(Section *section) {
    evidence_clear(&section->best);
    evidence_clear(&section->hint);
    section->tail_count = 0;
    vec_each (match, &section->fired)
        free(match->name);
    vec_free(&section->fired);
    section->has_cause = section->holds_sought = false;
}

static void forget_cases(Section *section) {
    vec_each (failed, &section->cases)
        finding_free(failed->finding);
    vec_free(&section->cases);
}

static void open_section(Sections *sections, SectionKind kind, const char *name) {
    Section *section = &sections->section;
    forget_evidence(section);
    forget_cases(section);
    evidence_clear(&section->verdict);
    free(section->name);
    free(section->running);
    free(section->heading);
    free(section->tool);
    *section = (Section){.kind = kind, .name = str_dup(name)};
}

void sections_init(Sections *sections, Matcher *matcher, const LogContext *context) {
    *sections = (Sections){.matcher = matcher, .context = context};
    open_section(sections, context->kind == LOG_EDGE ? SECTION_EDGE : SECTION_LOOSE, NULL);
}

/* The last thing said, where nothing looked like an error. It borrows the winner's rule. Such a
 * line may be printed whatever happens, so the exit status stays in the key. */
static Evidence last_lines(Sections *sections) {
    const Section *section = &sections->section;
    Evidence words = {0};
    Text excerpt = {0};
    size_t count = section->tail_count;
    for (size_t i = count > TAIL_LINES ? count - TAIL_LINES : 0; i < count; i++) {
        const TailLine *line = &sections->tail[i % TAIL_LINES];
        Span text = {line->text.bytes, line->text.length};
        if (term_fits(sections->matcher, "command", text))
            continue;
        evidence_add_excerpt(&excerpt, text);
        free(words.message);
        words = (Evidence){section->best.rule, .message = span_one_line(text), .line = line->number,
                           .count = 1};
    }
    words.excerpt = excerpt.bytes;
    int status = sections->context->status;
    if (words.rule && !section->best.line && status > 1)
        str_set(&words.key,
                str_format("%s (exit status %d)", evidence_key(&words, sections->matcher), status));
    return words;
}

/* The line that speaks for a symptom which says nothing itself, or NULL. */
static Evidence *likeliest_line(Sections *sections) {
    Section *section = &sections->section;
    if (section->best.rule->role != ROLE_SYMPTOM || section->best.rule->signature)
        return NULL;
    if (!section->hint.rule && has_class(&section->best, "unknown"))
        section->hint = last_lines(sections);
    return section->hint.rule ? &section->hint : NULL;
}

/* A program that aborts has usually just said why, and that tells one abort from another. */
static void add_reason_for_abort(Sections *sections) {
    Section *section = &sections->section;
    Evidence *best = &section->best, *hint = &section->hint;
    if (best->rule->role != ROLE_SYMPTOM || !hint->rule ||
        !str_equal(evidence_key(best, sections->matcher), "SIGABRT"))
        return;
    size_t count = section->tail_count;
    size_t last = count ? sections->tail[(count - 1) % TAIL_LINES].number : 0;
    if (hint->line + LONGEST_COMPLAINT >= last)
        evidence_add_detail(best, hint, sections->matcher);
}

static void explain(Finding *finding, const Section *section, const Rule *winner) {
    vec_each (fired, &section->fired) {
        RuleMatch *match = mem_alloc(1, sizeof *match);
        *match = (RuleMatch){str_dup(fired->name), fired->line, fired->priority,
                             .won = str_equal(fired->name, winner->name)};
        vec_push(&finding->rules, match);
    }
}

/* Uses up the evidence in hand. */
static FailedCase conclude(Sections *sections, const char *test_case) {
    Section *section = &sections->section;
    bool named_test = section->kind == SECTION_TEST;
    FailureSite site = {.target = named_test ? NULL : section->name,
                        .test = named_test ? section->name : NULL,
                        .test_case = test_case    ? test_case
                                     : named_test ? section->name
                                                  : NULL,
                        .tool = section->tool,
                        .building = section->kind == SECTION_EDGE,
                        .plain_project = sections->context->plain_project,
                        .guess_category = sections->context->kind == LOG_PASTED};
    add_reason_for_abort(sections);
    FailedCase failed = {
        finding_from_evidence(&section->best, likeliest_line(sections), &site, sections->matcher),
        section->best.priority};
    explain(failed.finding, section, section->best.rule);
    forget_evidence(section);
    return failed;
}

static void report(Sections *sections, Finding *finding) {
    sections->section.reported = true;
    sections->section.reported_fatal |= !finding_is(finding, "test-failure");
    finding_set_add(&sections->findings, finding);
}

static const char *case_of(const Finding *finding) {
    return finding->cases.count ? finding->cases.items[0] : NULL;
}

static bool same_case(const Finding *left, const Finding *right) {
    return case_of(left) ? str_equal(case_of(left), case_of(right))
                         : str_equal(left->signature, right->signature);
}

/* A case keeps its first failure, unless a stronger one follows. */
static void merge_case(FailedCase *known, FailedCase failed) {
    if (failed.priority > known->priority) {
        finding_free(known->finding);
        *known = failed;
        return;
    }
    if (str_equal(known->finding->signature, failed.finding->signature))
        known->finding->count++;
    finding_free(failed.finding);
}

static void end_case(Sections *sections) {
    Section *section = &sections->section;
    if (!section->best.rule)
        return;
    FailedCase failed = conclude(sections, str_or(section->heading, section->running));
    /* A case that was announced has now had its verdict, so a later crash is not its own. */
    if (str_equal(section->heading, section->running))
        str_set(&section->running, NULL);
    if (sections->context->excused && finding_is(failed.finding, "test-failure") &&
        case_of(failed.finding) &&
        strlist_has(sections->context->excused, case_of(failed.finding))) {
        finding_free(failed.finding);
        return;
    }
    vec_each (known, &section->cases)
        if (same_case(known->finding, failed.finding)) {
            merge_case(known, failed);
            return;
        }
    size_t room = finding_is(failed.finding, "test-failure") ? MOST_FINDINGS : 2 * MOST_FINDINGS;
    if (section->cases.count < room) {
        vec_push(&section->cases, failed);
    } else {
        sections->findings.dropped++;
        finding_free(failed.finding);
    }
}

static bool spoils_other_cases(const Finding *finding) {
    return finding_is(finding, "device-error") || class_blames_machine(finding->class);
}

static void report_cases(Sections *sections) {
    Section *section = &sections->section;
    vec_each (failed, &section->cases)
        if (spoils_other_cases(failed->finding)) {
            report(sections, failed->finding);
            failed->finding = NULL;
        }
    vec_each (failed, &section->cases)
        if (failed->finding)
            report(sections, failed->finding);
    vec_free(&section->cases);
}

/* Failed checks do not explain a crash or a hang after them; anything worse does. */
static bool symptom_is_unexplained(const Section *section) {
    bool failed = section->reported || section->cases.count, died = section->reported_fatal;
    vec_each (known, &section->cases)
        died |= !finding_is(known->finding, "test-failure");
    return !failed || (!died && !has_class(&section->best, "test-failure") &&
                       !has_class(&section->best, "unknown"));
}

static void keep_if_best_weak(Sections *sections, FailedCase weak) {
    if (sections->weak.finding && sections->weak.priority >= weak.priority) {
        finding_free(weak.finding);
        return;
    }
    finding_free(sections->weak.finding);
    sections->weak = weak;
}

/* Makes `evidence` the best if it is stronger, and leaves it empty. */
static void promote(Section *section, Evidence *evidence) {
    bool stronger = !section->best.rule || evidence->priority > section->best.priority;
    bool sharper = has_class(&section->best, "unknown") && !has_class(evidence, "unknown");
    if (evidence->rule && (stronger || (sharper && !section->has_cause))) {
        evidence_clear(&section->best);
        section->best = *evidence;
        *evidence = (Evidence){0};
    }
    evidence_clear(evidence);
}

static void end_run(Sections *sections, const char *test_case) {
    Section *section = &sections->section;
    bool sharper = has_class(&section->best, "unknown") && !section->has_cause &&
                   !has_class(&section->hint, "unknown");
    if ((!section->best.rule || sharper) && section->hint.rule && section->hint.rule->class)
        promote(section, &section->hint);
    if (section->best.rule && (section->has_cause || symptom_is_unexplained(section))) {
        bool weak = !section->has_cause && section->kind == SECTION_LOOSE &&
                    !section->cases.count && !section->reported && !test_case;
        FailedCase failed = conclude(sections, test_case);
        if (weak)
            keep_if_best_weak(sections, failed);
        else
            vec_push(&section->cases, failed);
    }
    report_cases(sections);
    forget_evidence(section);
}

static void end_section(Sections *sections, const LogContext *context, const char *test_case) {
    Section *section = &sections->section;
    promote(section, &section->verdict);
    ExitRule exit_rule;
    if (context) {
        Evidence evidence = exit_evidence(&exit_rule, context);
        promote(section, &evidence);
    }
    end_run(sections, test_case ? test_case : section->running);
}

static void next_section(Sections *sections, SectionKind kind, const char *name) {
    LogContext edge = {.kind = LOG_EDGE, .status = sections->section.status};
    end_section(sections, edge.status ? &edge : NULL, NULL);
    open_section(sections, kind, name);
}

/* A program's standard output is buffered, so its banner may come after what it wrote to standard
 * error as it failed. */
static bool is_late_banner(const Sections *sections, size_t line) {
    const Section *section = &sections->section;
    const Evidence *said = section->has_cause ? &section->best : &section->hint;
    if (!said->rule || section->saw_run || section->cases.count)
        return false;
    bool of_a_run = !section->has_cause || said->rule->class->stage == STAGE_RUN;
    return section->kind == SECTION_TEST || sections->context->kind == LOG_TEST ||
           (of_a_run && line - said->line <= LONGEST_COMPLAINT);
}

static void begin_run(Sections *sections, const char *test_case) {
    Section *section = &sections->section;
    end_run(sections, section->running);
    section->saw_run = sections->saw_framework = true;
    if (section->kind == SECTION_LOOSE)
        section->reported = section->reported_fatal = false;
    str_set(&section->running, str_dup(test_case));
    str_set(&section->heading, NULL);
}

/* What a test or a run printed is void once it has passed. */
static void pass(Sections *sections, const char *test) {
    Section *section = &sections->section;
    if (test && str_equal(test, section->name)) {
        open_section(sections, SECTION_LOOSE, NULL);
    } else if (test && !str_equal(test, section->running)) {
        next_section(sections, SECTION_LOOSE, NULL);
    } else {
        forget_cases(section);
        if (section->saw_run || has_class(&section->best, "test-failure"))
            forget_evidence(section);
        section->saw_run = false;
        str_set(&section->running, NULL);
    }
}

/* ctest -V prints a test's verdict after its output, so a case that has not ended belongs to it. */
static void begin_test(Sections *sections, const char *test) {
    Section *section = &sections->section;
    char *running = section->kind == SECTION_LOOSE ? str_dup(section->running) : NULL;
    next_section(sections, SECTION_TEST, test);
    section->running = running;
}

/* A summary repeats what the log has shown in full, unless only the log's end was kept. That
 * cannot be so where we ran the step ourselves. */
static void begin_listed_test(Sections *sections, const char *test) {
    if (sections->context->kind != LOG_PASTED)
        return;
    next_section(sections, SECTION_LOOSE, NULL);
    char *category =
        test ? test_category(test, sections->context->plain_project, sections->matcher) : NULL;
    if (category && !finding_set_has_category(&sections->findings, category))
        open_section(sections, SECTION_TEST, test);
    free(category);
}

static void enter_frame(Sections *sections, Frame frame, const char *test) {
    Section *section = &sections->section;
    bool in_test = section->kind == SECTION_TEST || section->kind == SECTION_EXPECTED;
    if (frame == FRAME_EDGE)
        next_section(sections, SECTION_EDGE, NULL);
    else if (frame == FRAME_TEST && !(in_test && str_equal(test, section->name)))
        begin_test(sections, test);
    else if (frame == FRAME_LISTED)
        begin_listed_test(sections, test);
    else if (frame == FRAME_EXPECTED)
        next_section(sections, SECTION_EXPECTED, NULL);
    else if (frame == FRAME_TEST_END ? in_test : frame == FRAME_BREAK && !in_test)
        next_section(sections, SECTION_LOOSE, NULL);
    else if (frame == FRAME_RUN)
        begin_run(sections, test);
    else if (frame == FRAME_CASE || (frame == FRAME_CASE_END && test))
        str_set(&section->heading, str_dup(test));
    else if (frame == FRAME_PASSED)
        pass(sections, test);
    else if (frame == FRAME_CASE_PASSED && section->running &&
             (!test || str_equal(test, section->running)))
        pass(sections, NULL);
}

void sections_enter(Sections *sections, const Evidence *evidence) {
    Section *section = &sections->section;
    Frame frame = evidence->rule->frame;
    const char *test = captures_get(&evidence->captures, "case");
    if (frame == FRAME_RUN && !test && is_late_banner(sections, evidence->line))
        sections->saw_framework = true;
    else if (sections->context->kind != LOG_EDGE)
        enter_frame(sections, frame, test);
    const char *target = captures_get(&evidence->captures, "target");
    const char *status = captures_get(&evidence->captures, "status");
    if (target && !section->name)
        section->name = str_dup(target);
    if (status && section->kind == SECTION_EDGE)
        section->status = (int)strtol(status, NULL, 10);
}

void sections_leave(Sections *sections, Frame frame) {
    SectionKind kind = sections->section.kind;
    if (sections->context->kind == LOG_EDGE)
        return;
    if (frame == FRAME_CASE_END)
        end_case(sections);
    else if (frame == FRAME_END ? kind == SECTION_LOOSE
                                : frame == FRAME_LISTED && sections->context->kind == LOG_PASTED)
        next_section(sections, SECTION_LOOSE, NULL);
}

/* As between nearly any two progress lines of a build. */
static bool is_blank(const Section *section) {
    return section->kind == SECTION_LOOSE && !section->best.rule && !section->hint.rule &&
           !section->verdict.rule && !section->cases.count && !section->name && !section->running &&
           !section->heading && !section->tool && !section->fired.count && !section->reported &&
           !section->saw_run;
}

void sections_progress(Sections *sections) {
    if (sections->context->kind != LOG_PASTED && sections->context->kind != LOG_COMMAND)
        return;
    if (is_blank(&sections->section))
        sections->section.tail_count = 0;
    else
        enter_frame(sections, FRAME_BREAK, NULL);
}

void sections_break(Sections *sections) {
    next_section(sections, SECTION_LOOSE, NULL);
}

/* Any other step in a pasted log may be a custom command that runs tests. */
static bool is_building(const Sections *sections) {
    const Section *section = &sections->section;
    return sections->context->kind == LOG_EDGE ||
           (section->kind == SECTION_EDGE && section->name && target_is_object(section->name));
}

bool sections_hear(const Sections *sections, const Rule *rule) {
    if (!rule->class || rule->class->stage != STAGE_RUN || !is_building(sections))
        return true;
    bool ends_step = rule->frame == FRAME_TEST && sections->context->kind != LOG_EDGE;
    return ends_step || rule->class->blames_machine || str_equal(rule->class->name, "test-crash");
}

void sections_adopt(Sections *sections, Finding *finding, bool proven) {
    enum { ADOPTED_PRIORITY = 10 }; /* above a script's or a build's mere "failed" */
    if (proven)
        finding_set_add(&sections->findings, finding);
    else
        keep_if_best_weak(sections, (FailedCase){finding, ADOPTED_PRIORITY});
}

/* After a script's "failed", what follows is its clean-up. */
static bool is_settled(const Section *section) {
    return section->kind == SECTION_LOOSE && section->best.rule;
}

/* An edge's first complaint is the likeliest, but in loose text the one nearest the end is. */
static bool is_better_hint(const Section *section, const Rule *rule) {
    const Rule *known = section->hint.rule;
    if (!known)
        return !is_settled(section) || rule->class;
    if (rule->priority != known->priority)
        return rule->priority > known->priority && !is_settled(section);
    return section->kind == SECTION_LOOSE && !rule->class && !is_settled(section);
}

static Evidence *slot_for(Section *section, const Evidence *evidence) {
    const Rule *rule = evidence->rule;
    if (rule->role == ROLE_HINT)
        return is_better_hint(section, rule) ? &section->hint : NULL;
    bool whole = rule->frame == FRAME_EDGE || rule->frame == FRAME_TEST;
    Evidence *slot = whole ? &section->verdict : &section->best;
    return !slot->rule || evidence->priority > slot->priority ? slot : NULL;
}

static bool is_sought(const Sections *sections, Evidence *evidence) {
    if (!sections->context->sought || evidence->rule->role != ROLE_CAUSE)
        return false;
    char *whole = str_format("%s: %s", evidence->rule->class->name,
                             evidence_key(evidence, sections->matcher));
    char *signature = signature_bounded(whole);
    bool sought = str_equal(signature, sections->context->sought);
    free(signature);
    free(whole);
    return sought;
}

void sections_weigh(Sections *sections, Evidence *evidence, Reader *reader, const Line *line) {
    Section *section = &sections->section;
    const Rule *rule = evidence->rule;
    Matcher *matcher = sections->matcher;
    const char *tool = captures_get_or(&evidence->captures, "tool", rule->tool ? rule->tool : "");
    if (*tool && rule->role != ROLE_CAUSE && (!section->tool || rule->role == ROLE_SYMPTOM))
        str_set(&section->tool, str_dup(tool));
    if (rule->role == ROLE_TEXT || section->kind == SECTION_EXPECTED) {
        evidence_clear(evidence);
        return;
    }
    section->has_cause |= rule->role == ROLE_CAUSE;
    Evidence *slot = slot_for(section, evidence), *best = &section->best;
    if (section->holds_sought)
        slot = slot == best ? NULL : slot;
    else if ((section->holds_sought = is_sought(sections, evidence)))
        slot = best;
    if (slot) {
        evidence_clear(slot);
        *slot = *evidence;
        if (!slot->excerpt)
            evidence_read_around(slot, matcher, reader, line);
        return;
    }
    /* A stack dump has several banners, which are no repeats. */
    if (rule == best->rule && !rule->banner &&
        str_equal(evidence_key(evidence, matcher), evidence_key(best, matcher))) {
        best->count++;
        if (!evidence->excerpt)
            evidence_add_mentions(best, matcher, reader, line);
    }
    evidence_clear(evidence);
}

void sections_note_unmatched(Sections *sections, const Line *line) {
    if (is_settled(&sections->section))
        return;
    TailLine *kept = &sections->tail[sections->section.tail_count++ % TAIL_LINES];
    text_clear(&kept->text);
    text_add_bytes(&kept->text, line->text.bytes, line->text.length);
    kept->number = line->number;
}

void sections_note_rule(Sections *sections, const Rule *rule, size_t line) {
    Section *section = &sections->section;
    vec_each (match, &section->fired)
        if (str_equal(match->name, rule->name))
            return;
    vec_push(&section->fired,
             (RuleMatch){str_dup(rule->name), line, (size_t)rule->priority, false});
}

/* The case that a harness blamed for our signal is the one that hung. */
static void end_at_time_limit(Sections *sections) {
    Section *section = &sections->section;
    char *test_case = str_dup(section->running);
    FailedCase *last =
        section->cases.count ? &section->cases.items[section->cases.count - 1] : NULL;
    if (last && (finding_is(last->finding, "timeout") || finding_is(last->finding, "test-crash"))) {
        str_set(&test_case, str_dup(case_of(last->finding)));
        finding_free(last->finding);
        section->cases.count--;
    }
    if (sections->context->test_case)
        str_set(&test_case, str_dup(sections->context->test_case));
    if (section->verdict.rule && sections->context->kind != LOG_EDGE)
        next_section(sections, SECTION_LOOSE, NULL);
    forget_evidence(section);
    report_cases(sections);
    ExitRule exit_rule;
    section->best = exit_evidence(&exit_rule, sections->context);
    Findings earlier = finding_set_take(&sections->findings);
    report(sections, conclude(sections, test_case).finding);
    vec_each_pointer (finding, &earlier)
        report(sections, finding);
    vec_free(&earlier);
    free(test_case);
}

Findings sections_finish(Sections *sections) {
    const LogContext *context = sections->context;
    if (context->timed_out)
        end_at_time_limit(sections);
    else if (context->kind == LOG_PASTED)
        next_section(sections, SECTION_LOOSE, NULL);
    else
        end_section(sections, context, context->test_case);
    open_section(sections, SECTION_LOOSE, NULL);
    for (size_t i = 0; i < TAIL_LINES; i++)
        text_free(&sections->tail[i].text);

    sections->only_symptoms = sections->weak.finding && !sections->findings.groups.count;
    if (sections->only_symptoms)
        finding_set_add(&sections->findings, sections->weak.finding);
    else
        finding_free(sections->weak.finding);
    Findings findings = finding_set_take(&sections->findings);
    if (sections->findings.dropped && findings.count)
        strlist_take(&findings.items[0]->notes,
                     str_format("The log holds %zu more failures than the %zu that are kept.",
                                sections->findings.dropped, findings.count));
    return findings;
}
