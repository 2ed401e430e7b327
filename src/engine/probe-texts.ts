/** Statements, then clauses: some clear conditions, some doubtful, some none, so that scores fall across the range. */
const PARTS = {
  en: [
    'The flash is horrible|It lasts all day|I would not buy it again|The room gets very noisy|You will love this book|It does the job|The screen is hard to read and the buttons stick|Delivery was quick',
    'when used indoors|if you are on a tight budget and do not mind waiting a little|for beginners|in the evening|although it looks cheap|at this price|as my sister told me|with the new firmware',
  ],
  es: [
    'El flash es horrible|Dura todo el día|No lo volvería a comprar|La habitación es muy ruidosa|Te encantará este libro|Cumple su función|La pantalla se ve mal y los botones se atascan|El envío fue rápido',
    'cuando se usa en interiores|si tienes poco dinero y no te importa esperar un poco|para principiantes|por la noche|aunque parece barato|a este precio|como me dijo mi hermana|con la nueva versión',
  ],
  fr: [
    "Le flash est horrible|Il tient toute la journée|Je ne le rachèterais pas|La chambre est très bruyante|Vous allez adorer ce livre|Il fait le travail|L'écran se lit mal et les boutons se bloquent|La livraison était rapide",
    "quand on l'utilise en intérieur|si vous avez un petit budget et un peu de patience|pour les débutants|le soir|même s'il paraît fragile|à ce prix|comme me l'a dit ma sœur|avec la nouvelle version",
  ],
  it: [
    'Il flash è orribile|Dura tutto il giorno|Non lo ricomprerei|La camera è molto rumorosa|Questo libro vi piacerà|Fa il suo dovere|Lo schermo si legge male e i tasti si bloccano|La consegna è stata veloce',
    'quando si usa al chiuso|se avete pochi soldi e non vi dispiace aspettare un poco|per i principianti|di sera|anche se sembra fragile|a questo prezzo|come mi ha detto mia sorella|con la nuova versione',
  ],
} as const;

/** 256 sentences on which a device is compared with the CPU, and the service warms up. They need no labels. */
export const probeTexts = (): { text: string; language: string }[] =>
  Object.entries(PARTS).flatMap(([language, [statements, clauses]]) =>
    statements
      .split('|')
      .flatMap((statement) => clauses.split('|').map((clause) => ({ text: `${statement} ${clause}.`, language }))),
  );
