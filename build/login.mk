# A real KDC, and the modules whose logins and locks a call shares.
TEST_PACKAGES += krb5-kdc krb5-admin-server krb5-user libapache2-mod-auth-gssapi \
	libapache2-mod-qos
