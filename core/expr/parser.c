/* Recursive descent over Python's grammar, straight to code. Only nesting recurses, and is limited:
 * a long chain of operators is a loop. */
#include "lexer.h"
#include "modules.h"
#include "script.h"

#include "core/shared/text.h"

typedef struct parser {
    script *script;
    lexer token;
    int nesting;
    const char *fault; /* where the error is, if not at the token */
} parser;

#define FAIL_AT(p, place, ...) ((p)->fault = (place), FAIL(AG_ERR_SYNTAX, __VA_ARGS__))

/* For a function with large locals, which must not join the frames that recur: the deepest text
 * then fits a thread's stack of 128 KiB. */
#define OWN_FRAME __attribute__((noinline))

static ag_status parse_expression(parser *p);
static ag_status parse_unary(parser *p);

static ag_status advance(parser *p)
{
    return lexer_next(&p->token);
}

static bool is(const lexer *token, const char *alternatives)
{
    return name_matches(token->text, alternatives);
}

/* A fault in the token is left for `advance` to meet. */
static lexer peek(lexer token)
{
    if (lexer_next(&token) != AG_OK)
        token.kind = TOKEN_END;
    return token;
}

OWN_FRAME static bool next_is(const lexer *token, const char *alternatives)
{
    lexer next = peek(*token);
    return is(&next, alternatives);
}

/* What to say about a word or symbol that Python or C has and this language lacks, or NULL. */
static const char *remedy_for(const lexer *token)
{
    if (is(token, "and") || (token->text.length == 2 && token->text.start[0] == '&'))
        return "write (a) & (b), or logical_and(a, b)";
    if (is(token, "or") || (token->text.length == 2 && token->text.start[0] == '|'))
        return "write (a) | (b), or logical_or(a, b)";
    if (is(token, "not|!"))
        return "write ~(a), or logical_not(a)";
    if (is(token, "if|else"))
        return "write where(condition, a, b)";
    if (is(token, "for|while|in|is|lambda|def|import|from|return"))
        return "a text has only expressions and assignments";
    return NULL;
}

static ag_status unexpected(const parser *p, const char *wanted)
{
    const lexer *token = &p->token;
    const char *remedy = remedy_for(token);
    if (remedy)
        return FAIL(AG_ERR_SYNTAX, "`%.*s` is not supported: %s", SPAN_ARGS(token->text), remedy);
    if (token->kind == TOKEN_END || is(token, "\n"))
        return FAIL(AG_ERR_SYNTAX, "expected %s, but the %s ends", wanted,
                    token->kind == TOKEN_END ? "text" : "line");
    return FAIL(AG_ERR_SYNTAX, "expected %s, not `%.*s`", wanted, SPAN_ARGS(token->text));
}

static ag_status close_bracket(parser *p, const char *opened)
{
    bool round = *opened == '(';
    if (is(&p->token, round ? ")" : "]"))
        return advance(p);
    if (p->token.kind == TOKEN_END)
        return FAIL_AT(p, opened, "this `%c` is never closed", *opened);
    return unexpected(p, round ? "`,` or `)`" : "`,` or `]`");
}

static int position_of(const parser *p, const char *place)
{
    return (int)(place - p->script->text);
}

OWN_FRAME static ag_status emit_constant(parser *p, const char *place, const value *constant)
{
    instruction step = {PUSH_CONSTANT, position_of(p, place), .constant = *constant};
    return script_emit(p->script, &step);
}

OWN_FRAME static ag_status emit_pack(parser *p, const char *place, value_kind kind, int count)
{
    instruction step = {PACK, position_of(p, place), count, .sequence_kind = kind};
    return script_emit(p->script, &step);
}

static ag_status emit_variable(parser *p, opcode op, int position, int index)
{
    return script_emit(p->script, &(instruction){op, position, .variable = index});
}

/* Calls an operator or attribute, whose one or two arguments come in order. */
OWN_FRAME static ag_status emit_operator(parser *p, const char *place, const function *f, int count)
{
    instruction step = {CALL, position_of(p, place), count, .function = f, .parameters = {0, 1}};
    return script_emit(p->script, &step);
}

/* Items separated by commas, with perhaps one at the end. */
static ag_status parse_items(parser *p, ag_status (*parse_item)(parser *), int *count,
                             bool *has_comma)
{
    *count = 0;
    *has_comma = false;
    while (!ends_statement(&p->token) && !is(&p->token, ")|]")) {
        TRY(parse_item(p));
        ++*count;
        if (!is(&p->token, ","))
            break;
        *has_comma = true;
        TRY(advance(p));
    }
    return AG_OK;
}

/* One item, or a tuple of several. */
static ag_status parse_item_or_tuple(parser *p, ag_status (*parse_item)(parser *))
{
    const char *place = p->token.text.start;
    int count;
    bool has_comma;
    TRY(parse_items(p, parse_item, &count, &has_comma));
    if (count == 0)
        return unexpected(p, "a value");
    return has_comma ? emit_pack(p, place, VALUE_TUPLE, count) : AG_OK;
}

static ag_status parse_brackets(parser *p)
{
    const char *opened = p->token.text.start;
    int count;
    bool has_comma;
    TRY(advance(p));
    TRY(parse_items(p, parse_expression, &count, &has_comma));
    if (*opened == '[' || has_comma || count == 0)
        TRY(emit_pack(p, opened, *opened == '[' ? VALUE_LIST : VALUE_TUPLE, count));
    return close_bracket(p, opened);
}

/* A call whose arguments are being matched to parameters. */
typedef struct pending_call {
    const function *function;
    span name;
    int count;
    unsigned given;                     /* a bit for each parameter */
    uint8_t parameters[MAX_PARAMETERS]; /* that each argument goes to */
} pending_call;

OWN_FRAME static ag_status bad_arguments(parser *p, const pending_call *c, const char *place,
                                         const char *problem, span subject)
{
    char list[160] = "";
    parameter q;
    for (int i = 0; function_parameter(c->function, i, &q); i++)
        text_append(list, sizeof list, "%s%.*s%s", i ? ", " : "", SPAN_ARGS(q.name),
                    q.is_keyword_only ? "=" : "");
    const char *quote = subject.length ? "`" : "";
    return FAIL_AT(p, place, "%.*s(%s) %s%s%.*s%s", SPAN_ARGS(c->name), list, problem, quote,
                   SPAN_ARGS(subject), quote);
}

static void give(pending_call *c, int index)
{
    c->parameters[c->count++] = (uint8_t)index;
    c->given |= 1U << index;
}

static bool at_keyword_argument(const parser *p)
{
    return p->token.kind == TOKEN_NAME && next_is(&p->token, "=");
}

static bool at_argument(const parser *p)
{
    return p->token.kind != TOKEN_END && !is(&p->token, ")");
}

/* After an argument: passes a comma, or makes sure that the call ends. */
static ag_status end_argument(parser *p)
{
    if (is(&p->token, ","))
        return advance(p);
    return at_argument(p) ? unexpected(p, "`,` or `)`") : AG_OK;
}

static ag_status parse_positional_argument(parser *p, pending_call *c)
{
    const char *place = p->token.text.start;
    parameter q;
    if (!function_parameter(c->function, c->count, &q) || q.is_keyword_only)
        return bad_arguments(p, c, place, "takes no more positional arguments", (span){"", 0});
    int count = 0;
    do {
        TRY(parse_expression(p));
        TRY(end_argument(p));
        count++;
    } while (q.gathers && at_argument(p) && !at_keyword_argument(p));
    give(c, c->count);
    bool packs = count > 1 || (q.gathers && c->function->flags & TAKES_SEVERAL);
    return packs ? emit_pack(p, place, VALUE_TUPLE, count) : AG_OK;
}

static ag_status parse_keyword_argument(parser *p, pending_call *c)
{
    if (!at_keyword_argument(p))
        return FAIL(AG_ERR_SYNTAX, "a positional argument cannot follow a keyword argument");
    span keyword = p->token.text;
    parameter q;
    int index = -1;
    do {
        if (!function_parameter(c->function, ++index, &q))
            return bad_arguments(p, c, keyword.start, "has no parameter ", keyword);
    } while (!name_matches(keyword, q.name.start));
    if (c->given & 1U << index)
        return bad_arguments(p, c, keyword.start, "already has a value for ", keyword);
    give(c, index);
    TRY(advance(p));
    TRY(advance(p));
    TRY(parse_expression(p));
    return end_argument(p);
}

OWN_FRAME static ag_status emit_call(parser *p, const pending_call *c)
{
    parameter q;
    for (int i = 0; function_parameter(c->function, i, &q); i++)
        if (!q.is_optional && !(c->given & 1U << i))
            return bad_arguments(p, c, c->name.start, "needs a value for ", q.name);
    p->script->assigns |= (c->function->flags & ASSIGNS) != 0;
    instruction step = {CALL, position_of(p, c->name.start), c->count, .function = c->function};
    memcpy(step.parameters, c->parameters, sizeof step.parameters);
    return script_emit(p->script, &step);
}

/* From the opening bracket on. A method's first argument has been pushed. */
static ag_status parse_call(parser *p, span name, const function *f, bool is_method)
{
    pending_call c = {.function = f, .name = name};
    const char *opened = p->token.text.start;
    if (is_method)
        give(&c, 0);
    TRY(advance(p));
    while (at_argument(p) && !at_keyword_argument(p))
        TRY(parse_positional_argument(p, &c));
    while (at_argument(p))
        TRY(parse_keyword_argument(p, &c));
    TRY(close_bracket(p, opened));
    return emit_call(p, &c);
}

/* Whether the token is a module's name before a dot. `fft.real` is about an array named fft. */
OWN_FRAME static bool at_module(const parser *p)
{
    if (!next_is(&p->token, ".") || !module_find(NULL, p->token.text) ||
        script_find_variable(p->script, p->token.text) >= 0)
        return false;
    lexer member = peek(peek(p->token));
    return member.kind == TOKEN_NAME &&
           (is(&p->token, "np|numpy|scipy|math") || next_is(&member, "("));
}

/* Passes the modules before a name. *found is the last of them, or NULL. */
OWN_FRAME static ag_status parse_prefix(parser *p, const module **found)
{
    *found = NULL;
    for (bool goes_on = at_module(p); goes_on; goes_on = next_is(&p->token, ".")) {
        span name = p->token.text;
        const module *outer = *found, *inner = module_find(outer, name);
        if (outer && !inner) {
            if (module_has_constant(outer, name) &&
                (constant_find(name).kind != VALUE_ABSENT || function_find(name, AS_FUNCTION)))
                break;
            return FAIL_AT(p, name.start, "there is no module `%s.%.*s` here", outer->path,
                           SPAN_ARGS(name));
        }
        *found = inner;
        TRY(advance(p));
        TRY(advance(p));
        if (p->token.kind != TOKEN_NAME)
            return unexpected(p, "a name");
    }
    return AG_OK;
}

static ag_status refuse_member(parser *p, const module *m, span name)
{
    return FAIL_AT(p, name.start, "there is no `%s.%.*s` here, but there is a plain `%.*s`",
                   m->path, SPAN_ARGS(name), SPAN_ARGS(name));
}

/* A name that the text has not bound comes from the caller, or else is a constant. */
OWN_FRAME static ag_status emit_name(parser *p, span name, const module *m)
{
    int position = position_of(p, name.start);
    variable input = {name, position, .is_input = true, .otherwise = constant_find(name)};
    if (m || name_matches(name, "True|False|None")) {
        if (input.otherwise.kind == VALUE_ABSENT)
            return FAIL_AT(p, name.start, "there is no constant `%.*s`", SPAN_ARGS(name));
        if (m && !module_has_constant(m, name))
            return refuse_member(p, m, name);
        return emit_constant(p, name.start, &input.otherwise);
    }
    int index = script_find_variable(p->script, name);
    if (index < 0)
        TRY(script_add_variable(p->script, &input, &index));
    return emit_variable(p, PUSH_VARIABLE, position, index);
}

static ag_status refuse_function(parser *p, span name)
{
    span near = function_nearest(name);
    if (!near.length)
        return FAIL_AT(p, name.start, "there is no function `%.*s`", SPAN_ARGS(name));
    return FAIL_AT(p, name.start, "there is no function `%.*s`: did you mean `%.*s`?",
                   SPAN_ARGS(name), SPAN_ARGS(near));
}

/* At the dot in a function's name, as in `add.at(`: takes in the rest of the name. */
OWN_FRAME static void parse_dotted_name(parser *p, span *name)
{
    const lexer member = peek(p->token), bracket = peek(member);
    const span whole = {name->start, (int)(member.text.start - name->start) + member.text.length};
    if (is(&bracket, "(") && function_find(whole, AS_FUNCTION)) {
        *name = whole;
        p->token = bracket;
    }
}

static ag_status parse_name(parser *p)
{
    const module *m;
    TRY(parse_prefix(p, &m));
    span name = p->token.text;
    TRY(advance(p));
    if (is(&p->token, "."))
        parse_dotted_name(p, &name);
    if (!is(&p->token, "("))
        return emit_name(p, name, m);

    const function *f = function_find(name, m ? m->flags : AS_FUNCTION);
    if (f)
        return parse_call(p, name, f, false);
    return m && function_find(name, AS_FUNCTION) ? refuse_member(p, m, name)
                                                 : refuse_function(p, name);
}

static ag_status parse_atom(parser *p)
{
    if (p->token.kind == TOKEN_NAME && !remedy_for(&p->token))
        return parse_name(p);
    if (is(&p->token, "(|["))
        return parse_brackets(p);
    if (p->token.kind != TOKEN_LITERAL)
        return unexpected(p, "a value");
    TRY(emit_constant(p, p->token.text.start, &p->token.literal));
    return advance(p);
}

static ag_status parse_member(parser *p)
{
    TRY(advance(p));
    if (p->token.kind != TOKEN_NAME)
        return unexpected(p, "an attribute or a method");
    span name = p->token.text;
    TRY(advance(p));
    bool called = is(&p->token, "(");
    const function *f = function_find(name, called ? AS_METHOD : AS_ATTRIBUTE);
    if (f)
        return called ? parse_call(p, name, f, true) : emit_operator(p, name.start, f, 1);
    if (function_find(name, AS_METHOD | AS_ATTRIBUTE))
        return FAIL_AT(p, name.start, "`%.*s` is %s", SPAN_ARGS(name),
                       called ? "an attribute: leave out the ()" : "a method: add ()");
    return FAIL_AT(p, name.start, "arrays have no %s `%.*s`%s", called ? "method" : "attribute",
                   SPAN_ARGS(name), function_find(name, AS_FUNCTION) ? "; use the function" : "");
}

/* An index, or start:stop:step with None for the parts that are left out. */
static ag_status parse_index(parser *p)
{
    static const value none = {.kind = VALUE_NONE};
    const char *place = p->token.text.start;
    for (int part = 0; part < 3; part++) {
        bool reached = part == 0 || is(&p->token, ":");
        if (part == 1 && !reached)
            return AG_OK;
        if (part > 0 && reached)
            TRY(advance(p));
        bool left_out = !reached || is(&p->token, part == 0 ? ":" : ":|,|]");
        TRY(left_out ? emit_constant(p, place, &none) : parse_expression(p));
    }
    return emit_pack(p, place, VALUE_SLICE, 3);
}

static ag_status parse_subscript(parser *p)
{
    span opened = p->token.text;
    TRY(advance(p));
    TRY(parse_item_or_tuple(p, parse_index));
    TRY(close_bracket(p, opened.start));
    return emit_operator(p, opened.start, function_find(opened, AS_INFIX), 2);
}

static ag_status emit_infix(parser *p, span symbol)
{
    return emit_operator(p, symbol.start, function_find(symbol, AS_INFIX), 2);
}

static ag_status parse_postfix(parser *p)
{
    TRY(parse_atom(p));
    while (is(&p->token, ".|["))
        TRY(is(&p->token, ".") ? parse_member(p) : parse_subscript(p));
    if (is(&p->token, "("))
        return FAIL(AG_ERR_SYNTAX, "only a function can be called; a product needs `*`");
    return AG_OK;
}

static ag_status parse_power(parser *p)
{
    TRY(parse_postfix(p));
    if (!is(&p->token, "**"))
        return AG_OK;
    span symbol = p->token.text;
    TRY(advance(p));
    TRY(parse_unary(p));
    return emit_infix(p, symbol);
}

static ag_status parse_unary(parser *p)
{
    if (p->nesting++ > MAX_NESTING)
        return FAIL(AG_ERR_SYNTAX, "this is nested more than %d deep; bind a part of it to a name",
                    MAX_NESTING);
    span symbol = p->token.text;
    if (is(&p->token, "-|+|~")) {
        TRY(advance(p));
        TRY(parse_unary(p));
        TRY(emit_operator(p, symbol.start, function_find(symbol, AS_PREFIX), 1));
    } else {
        TRY(parse_power(p));
    }
    p->nesting--;
    return AG_OK;
}

enum { NO_OPERATOR = 0, COMPARISON = 1, LEVELS = 7 };

static int precedence(const lexer *token)
{
    static const char *const levels[LEVELS] = {"<|<=|>|>=|==|!=", "|",   "^",         "&",
                                               "<<|>>",           "+|-", "*|/|//|%|@"};
    for (int i = 0; i < LEVELS && token->kind == TOKEN_SYMBOL; i++)
        if (is(token, levels[i]))
            return COMPARISON + i;
    return NO_OPERATOR;
}

/* An operator waits for its right operand to end, at the next one that binds no tighter. So at most
 * one of each level is waiting. */
static ag_status parse_expression(parser *p)
{
    struct {
        int position;
        uint8_t length, level;
    } waiting[LEVELS];
    for (int count = 0;; count++) {
        TRY(parse_unary(p));
        int level = precedence(&p->token);
        while (count > 0 && waiting[count - 1].level >= level) {
            count--;
            if (level == COMPARISON && waiting[count].level == COMPARISON)
                return FAIL(AG_ERR_SYNTAX, "comparisons cannot be chained: write (a < b) & "
                                           "(b < c), with the brackets");
            TRY(emit_infix(
                p, (span){p->script->text + waiting[count].position, waiting[count].length}));
        }
        if (level == NO_OPERATOR)
            return AG_OK;
        waiting[count].position = position_of(p, p->token.text.start);
        waiting[count].length = p->token.text.length;
        waiting[count].level = level;
        TRY(advance(p));
    }
}

/* The left side of a statement's `=`. As in Python, it is parsed after the right side. */
typedef struct assignment {
    lexer first;    /* of the first target */
    int count;      /* of the targets; 0 where there is no `=` */
    bool unpacks;   /* they are a tuple */
    span operation; /* of `+=` and its kin; else empty */
    lexer equals;
} assignment;

/* Looks ahead for an `=` outside brackets. One pair of round brackets may enclose the targets. */
OWN_FRAME static void find_assignment(const parser *p, assignment *a)
{
    *a = (assignment){.first = p->token};
    int commas[2] = {0}, closings = 0; /* outside brackets, and inside one pair */
    lexer at = p->token, previous = at;
    for (; !ends_statement(&at) && !(at.brackets == 0 && is(&at, "=")); at = peek(at)) {
        if (at.brackets == 0 || at.brackets == 1)
            commas[at.brackets] += is(&at, ",") && !next_is(&at, "=|)");
        a->unpacks |= at.brackets == 0 && is(&at, ",");
        closings += at.brackets == 0;
        previous = at;
    }
    if (ends_statement(&at) || at.text.start == p->token.text.start)
        return;
    a->equals = at;
    a->count = 1 + commas[0];
    if (precedence(&previous) > COMPARISON || is(&previous, "**"))
        a->operation = previous.text;
    if (is(&p->token, "(") && is(&previous, ")") && closings == 1) {
        a->first = peek(p->token);
        a->count += commas[1];
        a->unpacks = a->count > 1 || next_is(&a->first, ",");
    }
}

static ag_status bind(parser *p, span name, int position, int *index)
{
    TRY(script_add_variable(p->script, &(variable){.name = name, .position = position}, index));
    return emit_variable(p, POP_VARIABLE, position, *index);
}

static ag_status refuse_target(parser *p, const char *place)
{
    return FAIL_AT(p, place,
                   "only names and subscripts can be assigned to, with one `=` a "
                   "statement; to compare, write `==`");
}

static const function *find_operator(const char *symbol)
{
    return function_find((span){symbol, (int)strlen(symbol)}, AS_INFIX);
}

static bool is_subscript(const instruction *step)
{
    return step->op == CALL && step->function == find_operator("[");
}

/* Ends an assignment to a subscript whose code begins at `first`. *bound is the variable of the
 * array, or of the name that leads to it. */
static ag_status bind_assigned_array(parser *p, const char *place, int first, int *bound)
{
    script *s = p->script;
    TRY(bind(p, (span){0}, s->code[s->code_count - 1].position, bound));
    if (s->code[first].op == PUSH_VARIABLE && s->code[first].position == position_of(p, place))
        *bound = s->code[first].variable;
    s->assigns = true;
    return AG_OK;
}

/* Assigns the value on the stack to a name or a subscript. *bound is its variable. */
static ag_status parse_target(parser *p, int position, int *bound)
{
    script *s = p->script;
    const lexer target = p->token;
    int first = s->code_count;
    if (target.kind != TOKEN_NAME || remedy_for(&target) || is(&target, "True|False|None"))
        return refuse_target(p, target.text.start);
    if (!next_is(&target, "[|.|(")) {
        TRY(advance(p));
        return bind(p, target.text, position, bound);
    }
    TRY(parse_postfix(p));
    instruction *last = &s->code[s->code_count - 1];
    if (!is_subscript(last))
        return refuse_target(p, target.text.start);
    *last = (instruction){CALL, last->position, 3, .function = find_operator("[]="),
                          .parameters = {2, 0, 1}};
    return bind_assigned_array(p, target.text.start, first, bound);
}

static ag_status parse_targets(parser *p, const assignment *a, int position)
{
    script *s = p->script;
    p->token = a->first;
    if (!a->unpacks) {
        TRY(parse_target(p, position, &s->result));
    } else {
        TRY(bind(p, (span){0}, position, &s->result));
        TRY(emit_variable(p, PUSH_VARIABLE, position, s->result));
        instruction unpack = {.op = UNPACK, position_of(p, a->first.text.start), a->count};
        TRY(script_emit(s, &unpack));
    }
    for (int i = 0, bound; a->unpacks && i < a->count; i++) {
        TRY(parse_target(p, position_of(p, p->token.text.start), &bound));
        if (is(&p->token, ","))
            TRY(advance(p));
    }
    if (is(&p->token, ")"))
        TRY(advance(p));
    return p->token.text.start == a->equals.text.start ? AG_OK
                                                       : refuse_target(p, a->first.text.start);
}

/* The rest of the statement, after any `=`. */
static ag_status parse_value(parser *p, const assignment *a)
{
    if (a->count) {
        p->token = a->equals;
        TRY(advance(p));
    }
    TRY(parse_item_or_tuple(p, parse_expression));
    if (is(&p->token, "="))
        return refuse_target(p, p->token.text.start);
    return ends_statement(&p->token) ? AG_OK : unexpected(p, "an operator or the statement's end");
}

/* `+=` and its kin. The target's array and index are evaluated once, and wait on the stack. */
static ag_status parse_update(parser *p, const assignment *a)
{
    script *s = p->script;
    const char *place = p->token.text.start;
    int first = s->code_count;
    TRY(a->unpacks ? refuse_target(p, place) : parse_postfix(p));
    const instruction read = s->code[s->code_count - 1];
    bool is_name = read.op == PUSH_VARIABLE;
    if (p->token.text.start != a->operation.start || !(is_name || is_subscript(&read)))
        return refuse_target(p, place);
    const instruction duplicate = {.op = DUPLICATE, read.position, is_name ? 1 : 2};
    if (!is_name)
        s->code[s->code_count - 1] = duplicate;
    TRY(script_emit(s, is_name ? &duplicate : &read));
    TRY(parse_value(p, a));
    TRY(emit_infix(p, a->operation));

    int position = is_name ? position_of(p, a->operation.start) : read.position;
    const instruction write = {CALL, position, duplicate.count + 1,
                               .function = find_operator(is_name ? "+=" : "[]+="),
                               .parameters = {0, 1, 2}};
    TRY(script_emit(s, &write));
    s->assigns = true;
    return is_name ? bind(p, s->variables[read.variable].name, position, &s->result)
                   : bind_assigned_array(p, place, first, &s->result);
}

static ag_status parse_statement(parser *p)
{
    script *s = p->script;
    assignment a;
    find_assignment(p, &a);
    if (a.operation.length)
        return parse_update(p, &a);
    TRY(parse_value(p, &a));
    int position = s->code[s->code_count - 1].position;
    if (a.count == 0)
        return bind(p, (span){0}, position, &s->result);
    const lexer end = p->token;
    TRY(parse_targets(p, &a, position));
    p->token = end;
    return AG_OK;
}

static ag_status parse_statements(parser *p)
{
    TRY(advance(p));
    while (p->token.kind != TOKEN_END)
        TRY(p->token.kind == TOKEN_BREAK ? advance(p) : parse_statement(p));
    if (p->script->code_count == 0)
        return unexpected(p, "an expression");
    script_finish(p->script);
    return AG_OK;
}

ag_status script_parse(const char *text, size_t length, script **parsed)
{
    parser p = {0};
    TRY(script_new(text, length, &p.script));
    p.token = lexer_begin(p.script->text);
    ag_status status = parse_statements(&p);
    if (status == AG_OK) {
        *parsed = p.script;
        return AG_OK;
    }
    script_locate_error(p.script, position_of(&p, p.fault ? p.fault : p.token.text.start));
    script_release(p.script);
    return status;
}
