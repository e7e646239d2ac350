/* Each clue's odds are shared among the commits that have it. So a name that one diff holds makes
 * that commit the favourite, a name that all diffs hold changes nothing, and a false clue can cost
 * only the probes that it takes to clear its commits.
 *
 * Paths and messages are cheap to read, and are read for all commits. Files are not, so they are
 * read up to a limit, and first for the commits that have a clue already. */
#include "bisect/regression/suspects.h"

#include <math.h>

#include "base/file.h"
#include "base/path.h"
#include "base/str.h"
#include "bisect/git/changed_lines.h"
#include "bisect/git/hunks.h"
#include "bisect/regression/clues.h"

enum { MOST_READ_MB = 1500, MOST_FILES_A_COMMIT = 100, MOST_EXPLAINED = 50, MOST_REASONS = 4 };

typedef enum { IN_PATH, IN_DIFF, IN_MESSAGE, NEAR_LINE, IN_ADDED_LINE } Place;

static const struct {
    const char *words;
    double share;
} PLACES[] = {[IN_PATH] = {"It changes", 1},
              [IN_DIFF] = {"Its diff holds", 1},
              [IN_MESSAGE] = {"Its message names", 0.7},
              [NEAR_LINE] = {"It edits at or beside", 1},
              [IN_ADDED_LINE] = {"It adds", 1}};

typedef struct {
    size_t candidate;
    Place place;
} Occurrence;

typedef VEC(Occurrence) Occurrences;

typedef struct {
    const Repo *repo;
    const Range *range;
    Map occurrences; /* from a clue's key to its Occurrences */
    StrList names;   /* the clues that are looked for in text */
    Map lines;       /* from the text of a CLUE_FILE to a StrList of the CLUE_LINEs in that file */
    git_tree *failing; /* the files that those lines are of */
    Bitset *with_clues;
    size_t bytes_read;
} ClueIndex;

static Occurrences *occurrences_of(const ClueIndex *index, ClueKind kind, const char *text) {
    char *key = clue_key(kind, text);
    Occurrences *occurrences = map_get(&index->occurrences, key);
    free(key);
    return occurrences;
}

static void free_occurrences(void *occurrences) {
    vec_free((Occurrences *)occurrences);
    free(occurrences);
}

static void free_lines(void *lines) {
    strlist_free(lines);
    free(lines);
}

static void look_for_line(ClueIndex *index, const char *line) {
    char *file = str_slice(line, strcspn(line, ":"));
    if (!map_get(&index->lines, file))
        map_put(&index->lines, file, mem_alloc(1, sizeof(StrList)));
    strlist_add(map_get(&index->lines, file), line);
    free(file);
}

static bool is_tracked(const ClueIndex *index, const char *place) {
    char *path = str_slice(place, strcspn(place, ":"));
    git_tree_entry *entry = NULL;
    bool tracked = index->failing && git_tree_entry_bypath(&entry, index->failing, path) == 0;
    git_tree_entry_free(entry);
    free(path);
    return tracked;
}

/* A log gives a file from wherever its tool ran, so this takes the longest tail that the repository
 * has. An installed header has none, and is known by its name alone. */
static char *place_in_repository(const ClueIndex *index, const char *place) {
    while (strchr(place, '/') && !is_tracked(index, place))
        place = strchr(place, '/') + 1;
    return str_dup(place);
}

/* The log may come from another commit than the range's failing end, where the line has moved. */
static void follow_line(const ClueIndex *index, Clue *line, const Clues *clues) {
    char *path = str_slice(line->text, strcspn(line->text, ":"));
    git_tree_entry *entry = NULL;
    long number = 0, logged = strtol(strchr(line->text, ':') + 1, NULL, 10);
    if (index->failing && git_tree_entry_bypath(&entry, index->failing, path) == 0)
        vec_each (clue, clues)
            if (clue->kind == CLUE_CODE && !number)
                number = line_holding(index->repo, git_tree_entry_id(entry), clue->text, logged);
    line->moved = number && number != logged;
    if (number)
        str_set(&line->text, str_format("%s:%ld", path, number));
    git_tree_entry_free(entry);
    free(path);
}

static void look_for(ClueIndex *index, Clues *clues) {
    vec_each (clue, clues) {
        if (clue->kind == CLUE_FILE || clue->kind == CLUE_LINE)
            str_set(&clue->text, place_in_repository(index, clue->text));
        if (clue->kind == CLUE_LINE)
            follow_line(index, clue, clues);
        if (occurrences_of(index, clue->kind, clue->text))
            continue;
        char *key = clue_key(clue->kind, clue->text);
        map_put(&index->occurrences, key, mem_alloc(1, sizeof(Occurrences)));
        if (clue->kind == CLUE_NAME || clue->kind == CLUE_CODE)
            strlist_add(&index->names, clue->text);
        if (clue->kind == CLUE_LINE)
            look_for_line(index, clue->text);
        free(key);
    }
}

static void note(ClueIndex *index, ClueKind kind, const char *text, Occurrence occurrence) {
    Occurrences *known = occurrences_of(index, kind, text);
    const Occurrence *last = known && known->count ? &known->items[known->count - 1] : NULL;
    if (!known ||
        (last && last->candidate == occurrence.candidate && last->place == occurrence.place))
        return;
    vec_push(known, occurrence);
    bitset_add(index->with_clues, occurrence.candidate);
}

static void note_topics(ClueIndex *index, const char *text, const char *separators,
                        Occurrence occurrence) {
    StrList parts = {0};
    strlist_add_split(&parts, text, separators);
    vec_each_pointer (part, &parts)
        note(index, CLUE_TOPIC, part, occurrence);
    strlist_free(&parts);
}

static void note_file(ClueIndex *index, const char *file, const Change *change, size_t candidate) {
    note(index, CLUE_FILE, file, (Occurrence){candidate, IN_PATH});
    const StrList *lines = map_get(&index->lines, file);
    git_tree_entry *entry = NULL;
    if (!lines || !index->failing || git_oid_is_zero(&change->new_file) ||
        git_tree_entry_bypath(&entry, index->failing, change->path) != 0)
        return;
    Hunks since = hunks_between(index->repo, &change->new_file, git_tree_entry_id(entry)),
          own = hunks_between(index->repo, &change->old_file, &change->new_file);
    vec_each_pointer (line, lines)
        if (hunks_show(&own, hunks_old_line(&since, strtol(strchr(line, ':') + 1, NULL, 10))))
            note(index, CLUE_LINE, line, (Occurrence){candidate, NEAR_LINE});
    vec_free(&own);
    vec_free(&since);
    git_tree_entry_free(entry);
}

/* A merge brings what its branch did, and the branch's commits answer for that themselves. */
static git_commit *read_own_changes(const ClueIndex *index, size_t candidate, ChangeList *changes) {
    return changes_own(index->repo, index->range, candidate, changes)
               ? repo_commit(index->repo, &index->range->ids[candidate], &(Error){0})
               : NULL;
}

static void read_paths_and_message(ClueIndex *index, size_t candidate, ChangeList *changes) {
    git_commit *commit = read_own_changes(index, candidate, changes);
    if (!commit)
        return;
    Occurrence in_path = {candidate, IN_PATH}, in_message = {candidate, IN_MESSAGE};
    vec_each (change, changes) {
        note_file(index, change->path, change, candidate);
        note_file(index, path_name(change->path), change, candidate);
        note_topics(index, change->path, "/.", in_path);
    }
    const char *message = git_commit_message(commit);
    const char *subject = str_or(git_commit_summary(commit), "");
    note_topics(index, subject, " []():,`'", in_message);
    note_topics(index, subject, " []():,`'_-", in_message);
    vec_each_pointer (name, &index->names)
        if (holds_word(message, strlen(message), name))
            note(index, CLUE_NAME, name, in_message);
    git_commit_free(commit);
}

static void read_files(ClueIndex *index, size_t candidate, const ChangeList *changes) {
    FoundWords found = {0};
    for (size_t i = 0; i < changes->count && i < MOST_FILES_A_COMMIT; i++)
        if (index->names.count && index->bytes_read < MEGABYTES(MOST_READ_MB))
            index->bytes_read +=
                changed_lines_search(index->repo, &changes->items[i], &index->names, &found);
    vec_each_pointer (name, &found.changed)
        note(index, CLUE_NAME, name, (Occurrence){candidate, IN_DIFF});
    vec_each_pointer (code, &found.added)
        note(index, CLUE_CODE, code, (Occurrence){candidate, IN_ADDED_LINE});
    strlist_free(&found.changed);
    strlist_free(&found.added);
}

static void read_commits(ClueIndex *index, const Bitset *commits) {
    ChangeList *changes = mem_alloc(index->range->count, sizeof *changes);
    bitset_each (candidate, commits)
        read_paths_and_message(index, candidate, &changes[candidate]);
    Bitset *first = bitset_copy(index->with_clues);
    bitset_each (candidate, first)
        read_files(index, candidate, &changes[candidate]);
    bitset_each (candidate, commits) {
        if (!bitset_has(first, candidate))
            read_files(index, candidate, &changes[candidate]);
        changes_free(&changes[candidate]);
    }
    free(first);
    free(changes);
}

/* What one clue adds to one commit's weight. */
typedef struct {
    Occurrence occurrence;
    const Clue *clue;
    double weight;
} Share;

typedef VEC(Share) Shares;

/* Whoever edited a line last is the likeliest to have broken it, since an earlier break would have
 * been seen then. That does not hold for a line that has moved, whose last edits may be newer than
 * the log. */
static const double PER_LATER_EDIT = 0.2;

static double share_of(const Clue *clue, const Occurrences *occurrences,
                       const Occurrence *occurrence) {
    double later = (double)(occurrences->items + occurrences->count - occurrence - 1);
    return PLACES[occurrence->place].share *
           (occurrence->place == NEAR_LINE && !clue->moved ? pow(PER_LATER_EDIT, later) : 1);
}

/* For the same reason, the commit that added the failing code matters less once others have edited
 * beside it. */
static double odds_after_edits(const ClueIndex *index, const Clues *clues, size_t candidate) {
    double odds = 1;
    vec_each (clue, clues)
        if (clue->kind == CLUE_LINE && !clue->moved)
            vec_each (edit, occurrences_of(index, clue->kind, clue->text))
                odds *= edit->candidate > candidate ? PER_LATER_EDIT : 1;
    return odds;
}

static Shares share_out(const ClueIndex *index, const Clues *clues, size_t commit_count) {
    Shares shares = {0};
    vec_each (clue, clues) {
        const Occurrences *occurrences = occurrences_of(index, clue->kind, clue->text);
        double total = 0, weight = clue->odds * (double)commit_count;
        vec_each (occurrence, occurrences)
            total += share_of(clue, occurrences, occurrence);
        vec_each (occurrence, occurrences) {
            double share = share_of(clue, occurrences, occurrence) / total;
            if (clue->kind == CLUE_CODE)
                share *= odds_after_edits(index, clues, occurrence->candidate);
            vec_push(&shares, (Share){*occurrence, clue, weight * share});
        }
    }
    return shares;
}

static int by_commit_then_weight(const void *left, const void *right) {
    const Share *one = left, *other = right;
    if (one->occurrence.candidate != other->occurrence.candidate)
        return one->occurrence.candidate < other->occurrence.candidate ? -1 : 1;
    return (one->weight < other->weight) - (one->weight > other->weight);
}

static int likeliest_first(const void *left, const void *right) {
    const Suspicion *one = left, *other = right;
    if (one->weight != other->weight)
        return one->weight > other->weight ? -1 : 1;
    return one->candidate > other->candidate ? -1 : 1;
}

/* The strongest reason is always given, and the others if they matter beside it. */
static void explain(Suspicion *suspicion, const Shares *shares) {
    static const double LEAST_PART = 0.1;
    vec_each (share, shares) {
        if (share->occurrence.candidate != suspicion->candidate ||
            suspicion->reasons.count == MOST_REASONS ||
            (suspicion->reasons.count && share->weight < LEAST_PART * suspicion->weight))
            continue;
        const Clue *clue = share->clue;
        Place place = share->occurrence.place;
        const char *named = place == IN_PATH && clue->kind == CLUE_TOPIC ? "a path named for " : "";
        strlist_take(&suspicion->reasons, str_format("%s %s%s, %s.", PLACES[place].words, named,
                                                     clue->text, clue->role));
    }
}

static Ranking rank(const ClueIndex *index, const Clues *clues, size_t commit_count) {
    Shares shares = share_out(index, clues, commit_count);
    Ranking ranking = {0};
    if (!shares.count)
        return ranking;
    qsort(shares.items, shares.count, sizeof *shares.items, by_commit_then_weight);
    vec_each (share, &shares) {
        size_t candidate = share->occurrence.candidate;
        if (!ranking.count || ranking.items[ranking.count - 1].candidate != candidate)
            vec_push(&ranking, (Suspicion){candidate, .weight = 1});
        ranking.items[ranking.count - 1].weight += share->weight;
    }
    qsort(ranking.items, ranking.count, sizeof *ranking.items, likeliest_first);
    for (size_t i = 0; i < ranking.count && i < MOST_EXPLAINED; i++)
        explain(&ranking.items[i], &shares);
    vec_free(&shares);
    return ranking;
}

Ranking *suspects_rank(const Candidates *candidates, const Bitset *commits,
                       const FindingRefs *findings) {
    const Range *range = candidates->range;
    ClueIndex index = {candidates->repo, range, .with_clues = bitset_new(range->count)};
    if (findings->count)
        index.failing =
            repo_tree(index.repo, &range->ids[candidates_failing_end(candidates)], &(Error){0});
    Clues *clues = mem_alloc(findings->count, sizeof *clues);
    Ranking *rankings = mem_alloc(findings->count, sizeof *rankings);
    for (size_t i = 0; i < findings->count; i++) {
        clues[i] = clues_of(findings->items[i]);
        look_for(&index, &clues[i]);
    }
    if (index.occurrences.entries)
        read_commits(&index, commits);
    for (size_t i = 0; i < findings->count; i++) {
        rankings[i] = rank(&index, &clues[i], bitset_count(commits));
        clues_free(&clues[i]);
    }
    free(clues);
    free(index.with_clues);
    git_tree_free(index.failing);
    map_free(&index.lines, free_lines);
    strlist_free(&index.names);
    map_free(&index.occurrences, free_occurrences);
    return rankings;
}

void ranking_free(Ranking *ranking) {
    vec_each (suspicion, ranking)
        strlist_free(&suspicion->reasons);
    vec_free(ranking);
}
