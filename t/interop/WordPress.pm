package WordPress;

use v5.36;

use Sezzlee::Daemon qw(free_port);
use Sezzlee::Util qw(find_program from_json run_or_die scratch_dir write_file);

sub _mariadb () {
    my ($port, $dir) = (free_port(), scratch_dir());
    mkdir "$dir/data" or die "cannot make $dir/data: $!\n";

    # With no grant tables there is nothing to install first.
    return Sezzlee::Daemon->start(port => $port, dir => $dir, command => [find_program('mariadbd'),
        '--no-defaults', '--user=' . getpwuid($>), "--datadir=$dir/data", "--socket=$dir/socket",
        '--bind-address=127.0.0.1', "--port=$port", '--init-file=' . write_file("$dir/init.sql",
            "CREATE DATABASE wordpress;\n"),
        qw(--skip-grant-tables --skip-innodb --default-storage-engine=MyISAM --skip-name-resolve)]);
}

sub install ($class, $url) {
    my ($database, $dir) = (_mariadb(), scratch_dir());
    my $root = "$dir/wordpress";

    run_or_die(qw(cp -r /usr/share/wordpress), $root);
    unlink "$root/.htaccess";
    write_file("$root/wp-config.php", <<~"PHP");
        <?php
        define('DB_HOST', '127.0.0.1:@{[ $database->port ]}');
        define('DB_NAME', 'wordpress');
        define('DB_USER', 'root');
        define('DB_PASSWORD', '');
        define('WP_HOME', '$url');
        define('WP_SITEURL', '$url');
        define('WP_ENVIRONMENT_TYPE', 'local');
        define('WP_HTTP_BLOCK_EXTERNAL', true);
        define('DISABLE_WP_CRON', true);
        \$table_prefix = 'wp_';
        require_once ABSPATH . 'wp-settings.php';
        PHP
    write_file("$root/wp-content/mu-plugins/offline.php", <<~'PHP');
        <?php
        add_filter('pre_http_request', fn() => new WP_Error('offline'));
        add_filter('pre_wp_mail', '__return_false');
        PHP
    my $output = run_or_die('php', write_file("$dir/install.php", <<~"PHP"));
        <?php
        define('WP_INSTALLING', true);
        require '$root/wp-load.php';
        require ABSPATH . 'wp-admin/includes/upgrade.php';
        \$users = ['admin' => wp_install('Blog', 'admin', 'admin\@example.org', false)['user_id']];
        \$users['reader'] = wp_insert_user(['user_login' => 'reader', 'user_pass' => wp_generate_password()]);
        update_option('permalink_structure', '/%postname%/');
        delete_option('rewrite_rules');
        echo "\\n", json_encode(array_map(fn(\$id) =>
            WP_Application_Passwords::create_new_application_password(\$id, ['name' => 'test'])[0], \$users));
        PHP
    run_or_die(qw(chmod -R a+rwX), "$root/wp-content");
    return bless { database => $database, dir => $dir, root => $root,
        passwords => from_json((split /\n/, $output)[-1]) }, $class;
}

sub root ($self) { return $self->{root} }

sub password ($self, $user) { return $self->{passwords}{$user} }

1;

__END__

=head1 NAME

WordPress - a private copy of Debian's WordPress, with its own MariaDB

=head1 METHODS

=over

=item install($url)

A site with pretty permalinks, for an httpd with mod_php to serve at C<$url>.
It makes no request of its own, and lasts as long as the object.

=item root

Its document root, which has no F<.htaccess>.

=item password($user)

The application password of C<admin>, or of the subscriber C<reader>.

=back

=cut
