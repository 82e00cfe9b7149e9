/* httpd's table of media types. Safe from any thread. */
#ifndef SZ_MEDIA_TABLE_H
#define SZ_MEDIA_TABLE_H

/* What TypesConfig and AddType give a file with this extension, such as "png";
 * or NULL. `request` is a request_rec. */
const char *sz_media_table_find(void *request, const char *extension);

#endif
