/* SPDX-License-Identifier: MIT */
/* Finds cases: in the installed catalogue, or in the user's own files and folders. */
#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "common/suggest.h"
#include "driver/base/file.h"
#include "driver/base/layout.h"
#include "driver/base/memory.h"
#include "driver/base/words.h"
#include "driver/case/environment.h"
#include "driver/case/language.h"

enum {
    /* Also ends a loop of symbolic links. */
    MAX_FOLDER_DEPTH = 8
};

struct selection {
    enum tier tier;
    struct case_list *cases;
    struct case_list catalogue; /* read when it is first needed */
    struct words warnings;
    struct error *error;
};

/* Where ".yaml" or ".yml" starts, or NULL. */
static const char *find_extension(const char *path)
{
    const char *dot = strrchr(path, '.');
    return dot && (strcasecmp(dot, ".yaml") == 0 || strcasecmp(dot, ".yml") == 0) ? dot : NULL;
}

static bool read_file(const char *path, const char *relative_path, struct case_list *cases,
                      struct error *error)
{
    char *name = text_copy(relative_path);
    if (find_extension(name))
        *strrchr(name, '.') = '\0';
    const bool read = name[0] && name[0] != '.'
                          ? case_read(path, name, cases, error)
                          : error_set(error, "%s: a case's name cannot start with a dot", path);
    free(name);
    return read;
}

static int is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

/* Not alphasort: the order must not depend on the locale, since shards are cut by it. */
static int compare_entries(const struct dirent **left, const struct dirent **right)
{
    return strcmp((*left)->d_name, (*right)->d_name);
}

/* `prefix` goes in front of the cases' names: it is empty, or ends in a slash. */
static bool read_folder(const char *folder, const char *prefix, unsigned depth,
                        struct case_list *cases, struct error *error)
{
    if (depth > MAX_FOLDER_DEPTH)
        return error_set(error, "%s: folders are nested deeper than the limit of %d", folder,
                         MAX_FOLDER_DEPTH);
    struct dirent **entries = NULL;
    const int count = scandir(folder, &entries, is_visible, compare_entries);
    if (count < 0)
        return error_set(error, "%s: %s", folder, strerror(errno));
    bool read = true;
    for (int i = 0; i < count; i++) {
        char *path = text_format("%s/%s", folder, entries[i]->d_name);
        const bool is_folder = folder_exists(path);
        char *name = text_format("%s%s%s", prefix, entries[i]->d_name, is_folder ? "/" : "");
        if (read && is_folder)
            read = read_folder(path, name, depth + 1, cases, error);
        else if (read && find_extension(path))
            read = read_file(path, name, cases, error);
        free(name);
        free(path);
        free(entries[i]);
    }
    free((void *)entries);
    return read;
}

/* The cells of a matrix share their lines, so each warning is given once. */
static void warn_about_env(struct selection *selection, const struct test_case *test_case)
{
    for (size_t i = 0; i < test_case->env.count; i++) {
        const struct argument *variable = &test_case->env.items[i];
        struct error warning;
        if (!environment_misleads(variable->key, variable->text, &warning))
            continue;
        error_prefix(&warning, "%s:%u: warning: ", test_case->path, variable->line);
        if (words_contain(&selection->warnings, warning.message))
            continue;
        words_add(&selection->warnings, warning.message);
        fprintf(stderr, "%s\n", warning.message);
    }
}

static bool select_case(struct selection *selection, const struct test_case *test_case)
{
    struct case_list *cases = selection->cases;
    for (size_t i = 0; i < cases->count; i++)
        if (strcmp(cases->items[i].name, test_case->name) == 0)
            return file_is_same(cases->items[i].path, test_case->path) ||
                   error_set(selection->error, "%s and %s would both be called '%s'",
                             cases->items[i].path, test_case->path, test_case->name);
    warn_about_env(selection, test_case);
    *ARRAY_APPEND(cases->items, cases->count) = case_copy(test_case);
    return true;
}

/* Whether the selector is the name up to `separator` or to its end. */
static bool names_part(const char *selector, const char *name, char separator)
{
    size_t length = strlen(selector);
    length -= length > 1 && selector[length - 1] == separator;
    return strncasecmp(selector, name, length) == 0 && (!name[length] || name[length] == separator);
}

/* Offers a name under its last part too, since people leave the area out. */
static void offer_name(struct suggestion *suggestion, const char *name)
{
    suggestion_offer(suggestion, name);
    const char *slash = strrchr(name, '/');
    if (slash)
        suggestion_offer(suggestion, slash + 1);
    if (slash && suggestion->best == slash + 1)
        suggestion->best = name;
}

static bool report_unknown(const char *selector, const struct case_list *cases, struct error *error)
{
    struct words names = {0};
    for (size_t i = 0; i < cases->count; i++) {
        const char *name = cases->items[i].name;
        words_add_format(&names, "%.*s", (int)strcspn(name, "/@"), name);
        words_add_format(&names, "%.*s", (int)strcspn(name, strchr(selector, '@') ? "" : "@"),
                         name);
    }
    char *typed = text_copy(selector);
    if (find_extension(typed)) {
        error_set(error, "%s: %s", selector, strerror(ENOENT));
        *strrchr(typed, '.') = '\0';
    } else {
        error_set(error, "no case, file or folder is called '%s'", selector);
    }
    struct suggestion suggestion = {.typed = typed};
    for (size_t i = 0; i < names.count; i++)
        offer_name(&suggestion, names.items[i]);
    suggestion_append(&suggestion, error);
    free(typed);
    words_free(&names);
    return false;
}

/* `origin` is what to call the selection in an error. */
static bool select_matches(struct selection *selection, const struct case_list *cases,
                           const char *pattern, const char *origin)
{
    bool matched = false;
    bool selected = false;
    for (size_t i = 0; i < cases->count; i++) {
        const struct test_case *test_case = &cases->items[i];
        const bool is_named = names_part(pattern, test_case->name, '@');
        if (!is_named && !names_part(pattern, test_case->name, '/') &&
            fnmatch(pattern, test_case->name, FNM_CASEFOLD) != 0)
            continue;
        matched = true;
        if (!is_named && test_case->tier > selection->tier)
            continue;
        selected = true;
        if (!select_case(selection, test_case))
            return false;
    }
    if (!matched)
        return report_unknown(origin, cases, selection->error);
    return selected || error_set(selection->error, "'%s' has no case in the %s tier: raise --tier",
                                 origin, tier_names[selection->tier]);
}

static bool select_from_catalogue(struct selection *selection, const char *pattern)
{
    const char *root = layout_path(LAYOUT_CASES);
    return (selection->catalogue.count > 0 ||
            read_folder(root, "", 0, &selection->catalogue, selection->error)) &&
           select_matches(selection, &selection->catalogue, pattern, pattern);
}

/*
 * The path below the catalogue, for the caller to free, or NULL if it is elsewhere. A case keeps
 * its name there however it is reached, so that what expected/ says of it applies.
 */
static char *path_in_catalogue(const char *path)
{
    char *real_path = realpath(path, NULL);
    char *root = realpath(layout_path(LAYOUT_CASES), NULL);
    const bool is_inside = real_path && root && strncmp(real_path, root, strlen(root)) == 0 &&
                           real_path[strlen(root)] == '/';
    char *relative = is_inside ? text_copy(real_path + strlen(root) + 1) : NULL;
    free(real_path);
    free(root);
    return relative;
}

static bool select_folder(struct selection *selection, const char *folder)
{
    struct case_list found = {0};
    char *area = path_in_catalogue(folder);
    char *prefix = area ? text_format("%s/", area) : text_copy("");
    bool selected = read_folder(folder, prefix, 0, &found, selection->error);
    free(prefix);
    free(area);
    if (selected && found.count == 0)
        selected = error_set(selection->error, "%s: the folder holds no .yaml file", folder);
    selected = selected && select_matches(selection, &found, "*", folder);
    case_list_free(&found);
    return selected;
}

static bool select_file(struct selection *selection, const char *path)
{
    char *name = path_in_catalogue(path);
    const char *slash = strrchr(path, '/');
    if (!name)
        name = text_copy(slash ? slash + 1 : path);
    struct case_list found = {0};
    bool selected = read_file(path, name, &found, selection->error);
    for (size_t i = 0; selected && i < found.count; i++)
        selected = select_case(selection, &found.items[i]);
    case_list_free(&found);
    free(name);
    return selected;
}

static bool select_one(struct selection *selection, const char *selector)
{
    char *area = text_format("%s/%s", layout_path(LAYOUT_CASES), selector);
    /* "paths" means the catalogue's area even beside a folder of that name; "./paths" does not. */
    const bool is_area = selector[0] != '.' && selector[0] != '/' && folder_exists(area);
    free(area);
    if (file_exists(selector))
        return select_file(selection, selector);
    if (folder_exists(selector) && !is_area)
        return select_folder(selection, selector);
    return select_from_catalogue(selection, selector);
}

bool catalogue_select(const char *const *selectors, size_t selector_count, enum tier tier,
                      struct case_list *cases, struct error *error)
{
    struct selection selection = {.tier = tier, .cases = cases, .error = error};
    bool selected = selector_count > 0 || select_from_catalogue(&selection, "*");
    for (size_t i = 0; selected && i < selector_count; i++)
        selected = select_one(&selection, selectors[i]);
    case_list_free(&selection.catalogue);
    words_free(&selection.warnings);
    return selected;
}
