/* Writes reasons from findings, and reads them back. */
#include "bisect/exclude/reason.h"

#include "base/path.h"
#include "base/str.h"
#include "base/text.h"
#include "bisect/exclude/list.h"
#include "bisect/exclude/scrub.h"

enum { MOST_PARTNERS = 8 };

static StrList partners_of(const StrList *members, const char *category) {
    StrList partners = {0};
    vec_each (member, members) {
        if (str_equal(*member, category))
            continue;
        if (partners.count == MOST_PARTNERS) {
            strlist_add(&partners, MORE_PARTNERS);
            break;
        }
        strlist_take(&partners, scrub_word(*member));
    }
    return partners;
}

/* A reason names the case among its details. */
static const char *without_case(const Finding *finding) {
    const char *message = str_or(finding->message, "");
    vec_each_pointer (name, &finding->cases)
        if (str_starts(message, name) && str_starts(message + strlen(name), ": "))
            return message + strlen(name) + strlen(": ");
    return message;
}

static char *message_of(const Finding *finding) {
    if (!finding->slow)
        return scrub_message(without_case(finding));
    return str_format("takes longer than --max-%s-time",
                      finding->stage == STAGE_RUN ? "test" : "build");
}

/* The stage that a reason's details start with. */
static Stage leading_stage(const char *details) {
    char *word = str_slice(details, strcspn(details, ",)"));
    Stage stage = stage_named(word);
    free(word);
    return stage;
}

static char *part_of(const Finding *finding, const Category *category) {
    if (!category || finding->categories.count != 1 || finding->slow)
        return NULL;
    const char *part = NULL;
    if (finding->stage == STAGE_COMPILE && category->sources > 1)
        part = finding->sources.count ? finding->sources.items[0] : NULL;
    else if (category->programs.count > 1)
        part = finding->target;
    return part ? scrub_word(path_name(part)) : NULL;
}

static char *case_of(const Finding *finding, const Category *category) {
    bool known =
        category && category->framework && finding->stage == STAGE_RUN && finding->cases.count;
    return known ? scrub_word(finding->cases.items[finding->cases.count - 1]) : NULL;
}

Reason reason_new(const Finding *finding, const char *name, const Category *category) {
    if (!finding)
        return (Reason){.class_name = str_dup("unknown"),
                        .stage = STAGE_LINK,
                        .message = str_dup("the rest does not pass with it")};
    return (Reason){
        .class_name = scrub_word(finding->class ? finding->class : "unknown"),
        .stage = finding->stage == STAGE_UNKNOWN ? STAGE_LINK : finding->stage,
        .message = message_of(finding),
        .part = part_of(finding, category),
        .partners = partners_of(&finding->categories, name),
        .test_case = case_of(finding, category),
        .flaky = finding->flaky != NULL,
    };
}

Reason reason_of_case(const CaseResult *test) {
    return (Reason){.class_name = scrub_word(str_or(test->class, "unknown")),
                    .stage = STAGE_RUN,
                    .message = scrub_message(str_or(test->message, "")),
                    .partners = partners_of(&test->victims, NULL),
                    .literal = strchr(test->name, '*') || strchr(str_or(test->category, ""), '*')};
}

Reason reason_copy(const Reason *reason) {
    Reason copy = {.class_name = str_dup(reason->class_name),
                   .stage = reason->stage,
                   .message = str_dup(reason->message),
                   .configuration = str_dup(reason->configuration),
                   .part = str_dup(reason->part),
                   .test_case = str_dup(reason->test_case),
                   .flaky = reason->flaky,
                   .literal = reason->literal};
    strlist_add_all(&copy.partners, &reason->partners);
    return copy;
}

void reason_free(Reason *reason) {
    free(reason->class_name);
    free(reason->message);
    free(reason->configuration);
    free(reason->part);
    free(reason->test_case);
    strlist_free(&reason->partners);
}

bool reason_is_run_time(const Reason *reason) {
    return reason->stage == STAGE_RUN;
}

bool reason_same_cause(const Reason *left, const Reason *right) {
    return str_equal(left->class_name, right->class_name) && left->stage == right->stage &&
           str_equal(left->message, right->message);
}

/* Where the parentheses open, if the comment is a reason. */
static const char *find_details(const char *comment) {
    if (!str_starts(comment, OUR_MARK) || str_starts(comment, OUR_MARK "keep"))
        return NULL;
    const char *space = strchr(comment + strlen(OUR_MARK), ' ');
    if (!space || space[1] != '(' || leading_stage(space + 2) == STAGE_UNKNOWN)
        return NULL;
    const char *closing = strchr(space, ')');
    return closing && closing[1] == ':' ? space + 1 : NULL;
}

bool reason_is_one(const char *comment) {
    return find_details(comment) != NULL;
}

static void read_details(const char *details, Reason *reason, StrList *configurations) {
    StrList parts = {0};
    strlist_add_split(&parts, details, ",");
    vec_each (part, &parts) {
        reason->flaky |= str_equal(*part, "flaky");
        if (str_starts(*part, "in "))
            str_set(&reason->part, str_dup(*part + strlen("in ")));
        reason->literal |= str_equal(*part, "literal");
        if (str_starts(*part, "case "))
            str_set(&reason->test_case, str_dup(*part + strlen("case ")));
        if (str_starts(*part, "with "))
            strlist_add_split(&reason->partners, *part + strlen("with "), "+");
        if (str_starts(*part, "on "))
            strlist_add_split(configurations, *part + strlen("on "), "+");
    }
    strlist_free(&parts);
}

void reasons_add_parsed(Reasons *reasons, const char *comment) {
    comment += strspn(comment, " \t");
    const char *opening = find_details(comment);
    if (!opening)
        return;
    const char *name = comment + strlen(OUR_MARK);
    char *copy = str_dup(opening + 1), *rest = copy, *details = strsep(&rest, ")");
    Reason reason = {.class_name = str_slice(name, strcspn(name, " ")),
                     .stage = leading_stage(details),
                     .message = str_dup(str_trim(rest + 1))};
    StrList configurations = {0};
    read_details(details, &reason, &configurations);
    vec_each (configuration, &configurations) {
        str_set(&reason.configuration, str_dup(*configuration));
        vec_push(reasons, reason_copy(&reason));
    }
    if (!configurations.count)
        vec_push(reasons, reason_copy(&reason));
    reason_free(&reason);
    strlist_free(&configurations);
    free(copy);
}

static void add_names(Text *comment, const char *word, const StrList *names) {
    char *joined = strlist_join(names, " + ");
    if (names->count)
        text_printf(comment, ", %s %s", word, joined);
    free(joined);
}

static char *comment_for(const Reason *reason, const StrList *configurations) {
    Text comment = {0};
    text_printf(&comment, OUR_MARK "%s (%s%s", reason->class_name, stage_name(reason->stage),
                reason->flaky ? ", flaky" : "");
    if (reason->literal)
        text_add(&comment, ", literal");
    if (reason->part)
        text_printf(&comment, ", in %s", reason->part);
    if (reason->test_case)
        text_printf(&comment, ", case %s", reason->test_case);
    add_names(&comment, "with", &reason->partners);
    add_names(&comment, "on", configurations);
    text_printf(&comment, "):%s%s", *reason->message ? " " : "", reason->message);
    return text_take(&comment);
}

/* All the configurations for which the same would be said. */
static StrList configurations_like(const Reason *reason, const Reasons *reasons) {
    StrList configurations = {0};
    char *own = comment_for(reason, &(StrList){0});
    vec_each (other, reasons) {
        char *theirs = comment_for(other, &(StrList){0});
        if (reason->configuration && other->configuration && str_equal(own, theirs))
            strlist_add(&configurations, other->configuration);
        free(theirs);
    }
    free(own);
    strlist_sort(&configurations);
    return configurations;
}

StrList reasons_comments(const Reasons *reasons) {
    StrList comments = {0};
    vec_each (reason, reasons) {
        StrList configurations = configurations_like(reason, reasons);
        strlist_take(&comments, comment_for(reason, &configurations));
        strlist_free(&configurations);
    }
    strlist_sort(&comments);
    return comments;
}

void reasons_free(Reasons *reasons) {
    vec_each (reason, reasons)
        reason_free(reason);
    vec_free(reasons);
}
