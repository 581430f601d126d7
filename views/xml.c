#include "views/xml.h"

#include "base/buffer.h"
#include "base/interner.h"
#include "base/limits.h"

#include <ctype.h>
#include <libxml/SAX2.h>
#include <libxml/parser.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Parsing. If the arena runs out within a callback, it frees the parser too. */

typedef struct open_element {
    cv_xml *element;
    size_t text_start; /* In the parse's text. */
} open_element;

typedef struct parse {
    cv_arena *arena;
    const char *path;
    bool root_only;
    cv_xml *root;
    CV_LIST(open_element) open;
    cv_buffer text; /* Of the open elements, outermost first. */
    cv_status status;
    cv_error *err;
    cv_interner known;
} parse;

#if LIBXML_VERSION >= 21200
typedef const xmlError *library_error;
#else
typedef xmlError *library_error;
#endif

/* A decoder reports to the thread's handler, which by default prints. To the parser the text just
 * ends there. */
static void ignore_error(void *context, library_error error) {
    (void)context, (void)error;
}

static bool is_undecodable(const xmlParserCtxt *parser, library_error error) {
    if (error->code == XML_ERR_INVALID_CHAR && error->message && strstr(error->message, "UTF-8"))
        return true;
#if LIBXML_VERSION >= 21200
    (void)parser;
    return error->code == XML_ERR_INVALID_ENCODING;
#else
    const xmlParserInput *input = parser->input;
    return input && input->cur == input->end && input->buf && input->buf->raw &&
           xmlBufUse(input->buf->raw);
#endif
}

static void note_error(void *context, library_error error) {
    parse *state = ((xmlParserCtxtPtr)context)->_private;
    /* An undeclared prefix is a lesser error, and hand-edited views have them. */
    if (state->status != CV_OK || error->level != XML_ERR_FATAL)
        return;
    const char *message = error->message ? error->message : "";
    cv_span span = {state->path, (uint32_t)CV_MAX(error->line, 1), 0};
    if (is_undecodable(context, error)) {
        state->status = cv_fail(state->err, CV_E_SYNTAX, span,
                                "a character is not in the encoding that the file declares");
        cv_error_hint(state->err,
                      "Save the file as UTF-8, with encoding=\"UTF-8\" in its first line.");
        return;
    }
    state->status = cv_fail(state->err, CV_E_SYNTAX, span, "malformed XML: %.*s",
                            (int)strcspn(message, "\n"), message);
    cv_error_hint(state->err, "Look for a missing or misspelt tag, or for a < or & that should be "
                              "written &lt; or &amp;.");
}

static void refuse_doctype(void *context, const xmlChar *name, const xmlChar *public_id,
                           const xmlChar *system_id) {
    (void)name, (void)public_id, (void)system_id;
    parse *state = ((xmlParserCtxtPtr)context)->_private;
    cv_span span = {state->path, (uint32_t)xmlSAX2GetLineNumber(context), 0};
    state->status = cv_fail(state->err, CV_E_UNSUPPORTED, span, "a view may not have a DOCTYPE");
    cv_error_hint(state->err, "Remove it, and write out any entities that it defines.");
    xmlStopParser(context);
}

static const char *without_prefix(const char *name) {
    const char *colon = strrchr(name, ':');
    return colon ? colon + 1 : name;
}

/* A column's name recurs in every node. One copy stays in the cache while a stack compiles. */
static const char *shared_copy(parse *state, const char *text, size_t size_bytes) {
    uint32_t code = cv_interner_find(&state->known, (cv_text){text, size_bytes});
    if (!code)
        code = cv_interner_add(&state->known,
                               (cv_text){cv_strndup(state->arena, text, size_bytes), size_bytes});
    return state->known.texts.items[code].bytes;
}

/* libxml2 gives five pointers: local name, prefix, namespace, and the value's start and end. */
static cv_xml_attribute attribute_of(parse *state, const xmlChar **parts) {
    const char *written = (const char *)parts[0], *name = without_prefix(written);
    const char *value = shared_copy(state, (const char *)parts[3], (size_t)(parts[4] - parts[3]));
    if ((parts[1] || name != written) && strcmp(name, "type") == 0)
        return (cv_xml_attribute){"xsi:type", without_prefix(value), false};
    return (cv_xml_attribute){shared_copy(state, name, strlen(name)), value, false};
}

static void start_element(void *context, const xmlChar *name, const xmlChar *prefix,
                          const xmlChar *uri, int namespace_count, const xmlChar **namespaces,
                          int attribute_count, int defaulted_count, const xmlChar **attributes) {
    (void)prefix, (void)uri, (void)namespace_count, (void)namespaces, (void)defaulted_count;
    parse *state = ((xmlParserCtxtPtr)context)->_private;
    size_t count = (size_t)attribute_count;
    cv_xml *element = CV_NEW(state->arena, cv_xml);
    *element =
        (cv_xml){.name = cv_strdup(state->arena, without_prefix((const char *)name)),
                 .text = "",
                 .span = {state->path, (uint32_t)xmlSAX2GetLineNumber(context), 0},
                 .attributes = {CV_RAW_ARRAY(state->arena, cv_xml_attribute, count), count, count}};
    for (size_t i = 0; i < count; i++)
        element->attributes.items[i] = attribute_of(state, attributes + 5 * i);
    if (state->open.count)
        cv_xml_append(state->open.items[state->open.count - 1].element, element);
    else
        state->root = element;
    CV_PUSH(state->text.arena, state->open, {element, state->text.size_bytes});
    if (state->open.count > CV_MAX_XML_DEPTH)
        state->status = cv_fail(state->err, CV_E_SYNTAX, element->span,
                                "the XML is nested deeper than the limit of %d", CV_MAX_XML_DEPTH);
    if (state->root_only || state->status != CV_OK)
        xmlStopParser(context);
}

static void add_text(void *context, const xmlChar *text, int size_bytes) {
    parse *state = ((xmlParserCtxtPtr)context)->_private;
    cv_buffer_add(&state->text, text, (size_t)size_bytes);
}

static void end_element(void *context, const xmlChar *name, const xmlChar *prefix,
                        const xmlChar *uri) {
    (void)name, (void)prefix, (void)uri;
    parse *state = ((xmlParserCtxtPtr)context)->_private;
    open_element closed = state->open.items[--state->open.count];
    const char *text = cv_buffer_string(&state->text) + closed.text_start;
    if (text[strspn(text, " \t\r\n")] != '\0')
        closed.element->text = cv_strdup(state->arena, text);
    state->text.size_bytes = closed.text_start;
}

static void free_parser(void *parser) {
    xmlFreeParserCtxt(parser);
}

cv_status cv_xml_parse(cv_arena *arena, const char *path, cv_text content, bool root_only,
                       cv_xml **root, cv_error *err) {
    static pthread_once_t initialised = PTHREAD_ONCE_INIT;
    pthread_once(&initialised, xmlInitParser);
    cv_arena *scratch = cv_arena_new_child(arena);
    xmlParserCtxtPtr parser = xmlNewParserCtxt();
    if (!parser)
        return cv_fail(err, CV_E_OUT_OF_MEMORY, CV_NOWHERE, "no memory is left to parse XML");
    cv_arena_defer(scratch, free_parser, parser);
    parse state = {.arena = arena,
                   .path = path,
                   .root_only = root_only,
                   .text.arena = scratch,
                   .known.arena = scratch,
                   .err = err};
    parser->_private = &state;
    *parser->sax = (xmlSAXHandler){.initialized = XML_SAX2_MAGIC,
                                   .serror = note_error,
                                   .internalSubset = refuse_doctype,
                                   .startElementNs = start_element,
                                   .endElementNs = end_element,
                                   .characters = add_text,
                                   .ignorableWhitespace = add_text,
                                   .cdataBlock = add_text};
    xmlStructuredErrorFunc host_handler = xmlStructuredError;
    if (!host_handler)
        xmlSetStructuredErrorFunc(xmlStructuredErrorContext, ignore_error);
    /* Before 2.13, a stale declaration would win over the mark of UTF-8. */
    int encoding = strncmp(content.bytes, "\xEF\xBB\xBF", CV_MIN(content.size, 3U)) == 0
                       ? XML_PARSE_IGNORE_ENC
                       : 0;
    /* With no DOCTYPE, the entities to replace are XML's own five. No document is built. */
    xmlCtxtReadMemory(parser, content.bytes, (int)content.size, NULL, NULL,
                      XML_PARSE_NONET | XML_PARSE_NOENT | encoding);
    xmlSetStructuredErrorFunc(xmlStructuredErrorContext, host_handler);
    /* 2.12 reports only 100 errors, and counts the lesser ones. */
    bool is_cut_short = !root_only && !parser->wellFormed;
    cv_arena_free(scratch);
    if (state.status == CV_OK && !state.root && content.size)
        return cv_fail(err, CV_E_OUT_OF_MEMORY, CV_NOWHERE, "no memory is left to parse XML");
    if (state.status == CV_OK && (!state.root || is_cut_short))
        return cv_fail(err, CV_E_SYNTAX, ((cv_span){path, 1, 0}), "the file holds no whole XML");
    if (state.status == CV_OK)
        *root = state.root;
    return state.status;
}

void cv_xml_append(cv_xml *parent, cv_xml *child) {
    *(parent->last_child ? &parent->last_child->next : &parent->first_child) = child;
    parent->last_child = child;
    child->next = NULL;
}

/* Reading */

cv_xml *cv_xml_find(cv_xml *element, const char *name) {
    while (element && strcmp(element->name, name) != 0)
        element = element->next;
    if (element)
        element->taken = true;
    return element;
}

cv_xml *cv_xml_child(cv_xml *parent, const char *name) {
    return parent ? cv_xml_find(parent->first_child, name) : NULL;
}

static cv_xml_attribute *find_attribute(cv_xml *element, const char *name) {
    for (size_t i = 0; element && i < element->attributes.count; i++)
        if (strcmp(element->attributes.items[i].name, name) == 0)
            return &element->attributes.items[i];
    return NULL;
}

const char *cv_xml_value(cv_xml *element, const char *attribute) {
    cv_xml_attribute *found = find_attribute(element, attribute);
    if (!found)
        return NULL;
    found->taken = true;
    return found->value;
}

const char *cv_xml_string(cv_xml *element, const char *attribute) {
    const char *value = cv_xml_value(element, attribute);
    return value && *value ? value : NULL;
}

const char *cv_xml_text(cv_arena *arena, cv_xml *element) {
    if (!element)
        return NULL;
    const char *start = element->text + strspn(element->text, " \t\r\n");
    size_t size = strlen(start);
    while (size > 0 && isspace((unsigned char)start[size - 1]))
        size--;
    return size ? cv_strndup(arena, start, size) : NULL;
}

int cv_xml_choice(cv_xml *element, const char *attribute, const cv_xml_option *options) {
    cv_xml_attribute *found = find_attribute(element, attribute);
    for (; options->spelling; options++) {
        if (found && strcasecmp(found->value, options->spelling) == 0) {
            found->taken = true;
            break;
        }
    }
    return options->value;
}

bool cv_xml_flag(cv_xml *element, const char *attribute, bool if_absent) {
    const cv_xml_option options[] = {
        {"true", true}, {"1", true}, {"false", false}, {"0", false}, {NULL, if_absent}};
    return cv_xml_choice(element, attribute, options);
}

int cv_xml_count(cv_xml *element, const char *attribute) {
    /* What some editors write for no number. */
    static const cv_xml_option blanks[] = {{"null", 0}, {"NaN", 0}, {"undefined", 0}, {NULL, 0}};
    cv_xml_choice(element, attribute, blanks);
    cv_xml_attribute *found = find_attribute(element, attribute);
    size_t digits = found ? strspn(found->value, "0123456789") : 0;
    if (digits == 0 || digits > 9 || found->value[digits] != '\0')
        return -1;
    found->taken = true;
    return (int)strtol(found->value, NULL, 10);
}

void cv_xml_take_all(cv_xml *element) {
    if (!element)
        return;
    element->taken = true;
    CV_EACH (attribute, element->attributes)
        attribute->taken = true;
    for (cv_xml *child = element->first_child; child; child = child->next)
        cv_xml_take_all(child);
}
