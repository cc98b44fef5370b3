package main

import "github.com/kubectl-operator/kubectl-operator/test/fixture"

// samples are fictional operators.
func samples() []fixture.Content {
	database := fixture.CRD("tidepool.example.com", "Database").
		Schema(`{required: [replicas], properties: {replicas: {type: integer, minimum: 1}, storage: {type: string}}}`)
	certificate := fixture.CRD("waxseal.example.com", "Certificate")
	gateway := fixture.CRD("drawbridge.example.com", "Gateway")
	dashboard := fixture.CRD("lantern.example.com", "Dashboard")

	return []fixture.Content{
		fixture.Package("tidepool",
			fixture.Described("Tidepool", "Runs replicated SQL databases, with backups and failover.", "database", "sql"),
			fixture.Owns(database), fixture.Examples(database.Object("orders", `{replicas: 3, storage: 10Gi}`))).
			Channel("stable", "1.0.0", "1.1.0", "1.2.0").
			Channel("fast", "1.2.0", "2.0.0-rc.1").
			Version("1.2.0", fixture.Permissions(fixture.Rule("batch", "cronjobs", "get", "create"))),

		fixture.Package("waxseal",
			fixture.Described("Waxseal", "Issues and renews TLS certificates.", "security", "tls"),
			fixture.Owns(certificate), fixture.Examples(certificate.Object("web", `{dnsName: shop.example.com}`))).
			Channel("stable", "0.8.0", "0.9.0", "0.9.1").
			Version("0.9.0", fixture.Deprecated("0.9.0 renews certificates too late. Use 0.9.1.")).
			Version("0.9.1", fixture.Replaces("0.8.0"), fixture.Skips("0.9.0")),

		fixture.Package("drawbridge",
			fixture.Described("Drawbridge", "An API gateway that gets its certificates from Waxseal.", "networking", "gateway"),
			fixture.Owns(gateway), fixture.Examples(gateway.Object("public", `{port: 443}`)),
			fixture.RequiresPackage("waxseal", ">=0.9.0"),
			fixture.InstallModes(fixture.AllNamespaces), fixture.SuggestedNamespace("drawbridge-system")).
			Channel("stable", "2.3.0", "2.4.0"),

		fixture.Package("lantern",
			fixture.Described("Lantern", "Dashboards and alerts for one namespace.", "monitoring"),
			fixture.Owns(dashboard), fixture.Examples(dashboard.Object("overview", `{refresh: 30s}`)),
			fixture.InstallModes(fixture.OwnNamespace, fixture.SingleNamespace)).
			Channel("stable-4", "4.0.0", "4.1.0", "4.2.0").
			Channel("stable-3", "3.8.0", "3.9.0").
			Version("4.2.0", fixture.SkipRange(">=3.9.0 <4.2.0")).
			DeprecateChannel("stable-3", "Lantern 3 gets no more fixes. Switch to stable-4."),
	}
}
