#include "search/lexicon.h"

const sz_word_class sz_word_classes[] = {
    {SZ_ROLE_STOP, SZ_ACTION_NONE,
     "a an the and or but if then so as be been being am is are was were do "
     "does did done has have had having can could should would will shall may "
     "might must it its this these those there here i we you your he she his "
     "her him they them their us s t d ll ve re don not no nor some any "
     "please want need like let just also too very such than only other "
     "another "
     "via using given specified specific particular certain existing single "
     "one someone somebody something anything up out"},
    {SZ_ROLE_STOP | SZ_ROLE_LINK, SZ_ACTION_NONE,
     "of for in on at to from by with within without into onto about under "
     "over between across through during against per that whose"},
    {SZ_ROLE_STOP | SZ_ROLE_LINK | SZ_ROLE_QUESTION, SZ_ACTION_NONE,
     "what which who whom when where why how whether"},
    {SZ_ROLE_STOP | SZ_ROLE_MANY, SZ_ACTION_NONE, "all every each"},
    {SZ_ROLE_SELF, SZ_ACTION_NONE, "my me mine myself our"},
    {SZ_ROLE_VAGUE, SZ_ACTION_NONE,
     "api endpoint tool operation id detail info information data new "
     "available object v1 v2 v3"},
    {SZ_ROLE_GENERIC, SZ_ACTION_GET,
     "get fetch retrieve read show view see display return obtain describe "
     "inspect give tell load lookup look"},
    {SZ_ROLE_GENERIC, SZ_ACTION_LIST, "list enumerate browse"},
    {SZ_ROLE_GENERIC, SZ_ACTION_CREATE, "create add new make insert post"},
    {SZ_ROLE_GENERIC, SZ_ACTION_UPDATE,
     "update edit modify change patch put set alter amend adjust replace"},
    {SZ_ROLE_GENERIC, SZ_ACTION_DELETE, "delete remove destroy erase drop"},
    {0, SZ_ACTION_GET, "check download count"},
    {0, SZ_ACTION_SEARCH, "search find query"},
    {0, SZ_ACTION_CREATE,
     "register upload submit generate provision write place invite send"},
    {0, SZ_ACTION_UPDATE, "rename configure"},
    {0, SZ_ACTION_DELETE, "revoke purge clear unregister deregister kick wipe"},
    {0, SZ_ACTION_OTHER,
     "accept activate approve archive assign attach cancel close copy disable "
     "enable execute merge move publish reject reset restart restore run start "
     "stop"},
    {0, SZ_ACTION_NONE, NULL},
};

const sz_synonyms sz_thesaurus[] = {
    {SZ_SAME, "repo repository", ""},
    {SZ_SAME, "org organization organisation", ""},
    {SZ_SAME, "my me mine myself our", "current authenticated self own"},
    {SZ_NEAR, "search find query", ""},
    {SZ_NEAR, NULL, NULL},
};
